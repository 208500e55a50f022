/* A kernel starts its tick, and a few instructions later its first thread. Many would not survive a
   tick in between, and no chip is held up for a whole period just there. So nor is a search. */
#pragma once

#include <stdbool.h>

/* Runs ahead, to see whether the firmware starts a kernel in that way. */
void handover_learn(void);

/* Thread mode leaves main, or the main stack, for the first time. */
void handover_note(void);

/* main runs again, so it is a thread like any other. */
void handover_note_return(void);

/* Whether the firmware is within those few instructions. */
bool handover_is_under_way(void);
