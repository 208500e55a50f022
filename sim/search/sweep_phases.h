/* A scenario says at what rate a part makes edges, but nothing fixes their phase. So a whole train
   of them is shifted, by as much as brings one of them into a stretch. */
#pragma once

#include "sweep_aim.h"

GArray *phases_new_trains(void);

/* At each stop of a survey. */
void phases_note_edges(GArray *trains);

/* At the window's start. */
void phases_aim(const window *span, const survey *map);

/* Once no state is saved but the first. */
void phases_aim_from_start(const survey *map);
