/* The moments within a sleep, or declared work. They differ only for firmware that reads the clock.
   One firing of a schedule may come at such a moment, which is named by its place on a scale of
   PAWL_MOMENT_PARTS_MAX parts. A sleep that has no end is taken on a logarithmic scale. */
#pragma once

#include "machine.h"

enum { PAWL_MOMENT_PARTS_MAX = 1 << 16 };

typedef struct {
    uint32_t parts;  /* The search tries so many, a power of two; or none. */
    bool are_coarse; /* Some part was longer than a microsecond. */
} pawl_moments_state;

extern pawl_moments_state pawl_moments;

/* Lets less than `limit_us` pass, if the search so chooses, and returns how much. A firing must
   then follow. Call it only while one can. */
uint64_t pawl_moments_invite(uint64_t limit_us);
