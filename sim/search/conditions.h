/* Runs in which the chip is less kind than the simulator. They follow a complete search. */
#pragma once

#include "schedule.h"

typedef enum { RUN_PASSES, RUN_FAILS, RUN_IS_CUT_SHORT } run_outcome;

/* Runs the plainest schedule under those conditions, within the bound on work. Firmware without an
   end is followed for a while. It keeps no finding, and learns nothing of the firmware. */
run_outcome conditions_run(job_conditions conditions);

/* Sets the bound on work for one condition, where a run without any takes `plain_work`. Returns
   whether the search goes on. */
bool conditions_allot(uint64_t plain_work);

/* Sweeps under the present conditions. What that covers is not the search's to tell. */
void conditions_sweep(void);

/* In wraps.c. */
void wraps_try(uint64_t plain_work);
