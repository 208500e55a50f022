#pragma once

#include <pawl/harness/parts.h>

/* Once all of them are fitted, and before any snapshot. */
void parts_add_state(void);

/* The faults that a transfer which has just begun could meet, and giving it one of them. */
unsigned parts_count_faults(void);
void parts_inject_fault(unsigned index);

/* MOVE_STALL with an argument. */
void parts_shift_phase(uint32_t argument);
