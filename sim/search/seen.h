/* The states that a pass has reached, by their digests. Workers share them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What a schedule may still spend. The largest number stands for any more. Workers store it whole.
 */
typedef struct {
    _Alignas(uint32_t) uint16_t interruptions;
    uint16_t preemptions;
} seen_allowance;

typedef struct {
    uint64_t digest;
    uint32_t run;             /* The number of the undisturbed run that last came by. */
    seen_allowance allowance; /* With which it was searched last. */
} seen_state;

/* Forgets all states, and makes room for so many. */
void seen_reset(size_t expected, bool is_shared);

/* Returns the earlier visit's entry; or else stores this visit, if there is room, and returns null.
 */
seen_state *seen_visit(seen_state visit);

size_t seen_count(void);

/* Whether it has run out of room that a reset could give it. Only a shared one does. */
bool seen_is_cramped(void);
