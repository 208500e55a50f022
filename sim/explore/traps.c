#include "traps.h"

/* The oldest stretch that a schedule has come back to, since the innermost trap began. */
static uint32_t oldest;

void pawl_traps_note_end(uint32_t stretch)
{
    oldest = stretch < oldest ? stretch : oldest;
}

bool pawl_traps_close(const pawl_trap *trap)
{
    if (!trap->stretch) {
        return false;
    }
    const bool is_trap = oldest >= trap->stretch;
    pawl_traps_note_end(trap->oldest_before);
    return is_trap;
}

void pawl_traps_note_choice(pawl_trap *trap, uint32_t stretch)
{
    if (!trap->stretch || oldest < trap->stretch) {
        pawl_traps_close(trap);
        *trap = (pawl_trap){stretch, oldest};
        oldest = UINT32_MAX;
    }
}

bool pawl_lap_closes(pawl_lap *lap, uint64_t digest)
{
    const bool closes = lap->length++ && digest == lap->digest;
    if (!closes && !(lap->length & (lap->length - 1))) {
        lap->digest = digest;
    }
    return closes;
}
