/* Runs the CPU as a chip does, with no help from the machine: the firmware gets its own faults, the
   watchdog resets it, and its host calls do nothing. */
#pragma once

#include <stdint.h>

extern uint64_t unaided_slept_ps;

/* It first waits for gdb on that socket, unless it is 0. */
_Noreturn void unaided_run(int gdb_listener);

/* Both take effect once the access or the event in hand is over. */
void unaided_request_fault(void);
void unaided_request_reset(void);
