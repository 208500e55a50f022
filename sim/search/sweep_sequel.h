/* What follows from a stimulus, however many sleeps, transfers and wakes of other tasks lie
   between. It shows in a run with the stimulus as code that runs when the survey, without it,
   sleeps. */
#pragma once

#include "sweep_aim.h"

/* Both begin at the window's start, with the stimulus on time, and give times from then on. */

/* After the stimulus, at which each piece of such code first runs. */
sequel sequel_of_stimulus(const window *span, const survey *map);

/* After the end of its range of delays, at which any code runs or further stimuli come. */
GArray *sequel_of_range(const survey *map);
