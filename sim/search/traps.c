#include "traps.h"

/* The oldest run that a schedule has come back to, since the innermost trap began. */
static uint32_t oldest;

void traps_note_end(uint32_t run)
{
    oldest = run < oldest ? run : oldest;
}

bool traps_close(const trap *candidate)
{
    if (!candidate->run) {
        return false;
    }
    const bool is_trap = oldest >= candidate->run;
    traps_note_end(candidate->oldest_before);
    return is_trap;
}

void traps_note_choice(trap *candidate, uint32_t run)
{
    if (!candidate->run || oldest < candidate->run) {
        traps_close(candidate);
        *candidate = (trap){run, oldest};
        oldest = UINT32_MAX;
    }
}

bool lap_closes(lap *circle, uint64_t digest)
{
    const bool closes = circle->length++ && digest == circle->digest;
    if (!closes && !(circle->length & (circle->length - 1))) {
        circle->digest = digest;
    }
    return closes;
}
