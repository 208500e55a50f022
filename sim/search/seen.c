#include "seen.h"

#include "support/process.h"

#include <sys/mman.h>

/* At most 1 GiB. States beyond that are searched again each time that they are reached. */
enum { SLOTS_MIN = 1 << 11, SLOTS_MAX = 1 << 26 };

typedef struct {
    size_t count;
    _Alignas(64) seen_state slots[];
} table;

static struct {
    table *table;
    size_t slot_count;
    bool is_shared;
} seen;

static size_t size_of(size_t slot_count)
{
    return sizeof(table) + slot_count * sizeof(seen_state);
}

static bool is_full(void)
{
    return seen.table->count >= seen.slot_count / 4 * 3;
}

void seen_reset(size_t expected, bool is_shared)
{
    if (seen.table) {
        munmap(seen.table, size_of(seen.slot_count));
    }
    for (seen.slot_count = SLOTS_MIN;
         seen.slot_count < SLOTS_MAX && seen.slot_count < 2 * expected;) {
        seen.slot_count *= 2;
    }
    seen.table = (is_shared ? process_reserve_shared : process_reserve)(size_of(seen.slot_count));
    seen.is_shared = is_shared;
}

static void grow(void)
{
    table *old = seen.table;
    const size_t old_count = seen.slot_count;
    seen.table = NULL;
    seen_reset(old_count, false);
    for (size_t i = 0; i < old_count; i++) {
        if (old->slots[i].digest) {
            seen_visit(old->slots[i]);
        }
    }
    munmap(old, size_of(old_count));
}

seen_state *seen_visit(seen_state visit)
{
    if (is_full() && !seen.is_shared && seen.slot_count < SLOTS_MAX) {
        grow();
    }
    visit.digest += !visit.digest;
    for (size_t i = visit.digest;; i++) {
        seen_state *slot = &seen.table->slots[i & (seen.slot_count - 1)];
        uint64_t digest = __atomic_load_n(&slot->digest, __ATOMIC_ACQUIRE);
        if (!digest && is_full()) {
            return NULL;
        }
        if (!digest && !seen.is_shared) {
            *slot = visit;
            seen.table->count++;
            return NULL;
        }
        if (!digest && __atomic_compare_exchange_n(&slot->digest, &digest, visit.digest, false,
                                                   __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
            slot->run = visit.run;
            slot->allowance = visit.allowance;
            __atomic_add_fetch(&seen.table->count, 1, __ATOMIC_RELAXED);
            return NULL;
        }
        if (digest == visit.digest) {
            return slot;
        }
    }
}

size_t seen_count(void)
{
    return seen.table ? seen.table->count : 0;
}

bool seen_is_cramped(void)
{
    return seen.is_shared && is_full() && seen.slot_count < SLOTS_MAX;
}
