/* Finds a loop that makes choices, of which none leads out. A depth-first search only sees each of
   its schedules come to a state that is searched already.

   Runs are numbered in rising order. So a choice is a trap if all that follows it comes back to
   its own run or a later one: this is the test of Tarjan's search for strong components. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Along one schedule: the earliest choice that may yet be a trap. It starts as zero. */
typedef struct {
    uint32_t run;
    uint32_t oldest_before;
} trap;

/* Brent's search for a cycle, in a sequence of digests. It starts as zero. */
typedef struct {
    uint64_t digest, length;
} lap;

bool lap_closes(lap *circle, uint64_t digest);

enum { TRAP_EXIT = 0 };

void traps_note_choice(trap *candidate, uint32_t run);

/* A schedule is over: it has come to a state of that run, or else to TRAP_EXIT. */
void traps_note_end(uint32_t run);

/* Once the schedule and all that branch from it are over: whether it is caught in a trap. */
bool traps_close(const trap *candidate);
