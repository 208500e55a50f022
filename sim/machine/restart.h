/* Resets and power cuts, after which the firmware starts again while the scenario goes on. */
#pragma once

#include <pawl/harness/protocol.h>

void restart_start(void);

/* <pawl/test.h> */
void restart_allow_cuts(uint32_t times);
void restart_expect(void);

bool restart_may_keep(uint32_t address);

bool restart_can_cut(void);
void restart_cut(unsigned tear);

/* The firmware has caused a reset. Returns whether that is expected, and if so brings it about. */
bool restart_if_expected(pawl_reset_cause cause);

/* None of those restarts the firmware at once, as they may come in the middle of anything. */
extern bool restart_is_due;
void restart_now(void);

/* The start-up code has run again, and main is next. */
void restart_finish(void);
