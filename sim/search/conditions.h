/* Runs in which the chip is less kind than the simulator. They follow a complete search. */
#pragma once

#include "schedule.h"

typedef enum { RUN_PASSES, RUN_FAILS, RUN_IS_CUT_SHORT } run_outcome;

/* Runs the plainest schedule under those conditions, within the bound on work. Firmware without an
   end is followed for a while. It keeps no finding, and learns nothing of the firmware. */
run_outcome conditions_run(job_conditions conditions);

/* In wraps.c. One run without conditions takes `plain_work`. */
void wraps_try(uint64_t plain_work);
