/* Finds a loop that makes choices, of which none leads out. A depth-first search only sees each of
   its schedules come to a state that is searched already.

   Stretches are named in rising order. So a choice is a trap if all that follows it comes back to
   its own stretch or a later one: this is the test of Tarjan's search for strong components. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Along one schedule: the earliest choice that may yet be a trap. It starts as zero. */
typedef struct {
    uint32_t stretch;
    uint32_t oldest_before;
} pawl_trap;

/* Brent's search for a cycle, in a sequence of digests. It starts as zero. */
typedef struct {
    uint64_t digest, length;
} pawl_lap;

bool pawl_lap_closes(pawl_lap *lap, uint64_t digest);

enum { PAWL_TRAP_EXIT = 0 };

void pawl_traps_note_choice(pawl_trap *trap, uint32_t stretch);

/* A schedule is over: it has come to a state of that stretch, or else to PAWL_TRAP_EXIT. */
void pawl_traps_note_end(uint32_t stretch);

/* Once the schedule and all that branch from it are over: whether it is caught in a trap. */
bool pawl_traps_close(const pawl_trap *trap);
