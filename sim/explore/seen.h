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
} pawl_allowance;

typedef struct {
    uint64_t digest;
    uint32_t stretch;         /* Names the run of undisturbed code that last came by. */
    pawl_allowance allowance; /* With which it was searched last. */
} pawl_seen_state;

/* Forgets all states, and makes room for so many. */
void pawl_seen_reset(size_t expected, bool is_shared);

/* Returns the earlier visit's entry; or else stores this visit, if there is room, and returns null.
 */
pawl_seen_state *pawl_seen_visit(pawl_seen_state visit);

size_t pawl_seen_count(void);

/* Whether it has run out of room that a reset could give it. Only a shared one does. */
bool pawl_seen_is_cramped(void);
