/* When a scenario's steps run on the model, by the rules of <pawl/harness/grace.h>. */
#pragma once

#include <pawl/harness/grace.h>

/* Only a run in which code takes time has a use for it. */
extern pawl_grace steps_grace;

void steps_start(uint64_t start_us);

/* Returns true if the firmware must get to react before the next step. */
bool steps_run_player(void);

/* For firmware that is busy. A look may run the player, or find a hang. */
uint64_t steps_next_look_us(void);
void steps_look(void);

/* The firmware is idle. */
void steps_rest(void);
