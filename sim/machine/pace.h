/* Lets code take time, on a board where it takes none. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

void pace_start(void);

/* Before main: from now on long computations take time. */
void pace_enable(void);

/* So much time has just passed, or at a stop none. */
void pace_count(uint64_t passed_us);

/* At CPU_LOOK. */
void pace_look(void);

/* How late a step may find what was due, because time passes in slices. */
uint64_t pace_slack_us(void);

/* Passes time up to `end_us`, or until the running code has an interrupt or a stimulus to answer.
 */
void pace_pass_until(uint64_t end_us);
