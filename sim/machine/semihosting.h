/* Arm's semihosting, for a foreign image: its console, its clock and its exit. No file of the
   host's is ever opened. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

void semihosting_start(uint32_t stack_top);

/* At CPU_BREAKPOINT. Returns false if that is no call. */
bool semihosting_serve(void);
