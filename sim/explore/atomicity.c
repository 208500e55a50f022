#include "atomicity.h"

#include <stdlib.h>
#include <string.h>

enum { PATCH_BYTES = 16, TABLE_SLOTS = 1 << 20 };

/* A context's last access to a byte, and the distinct ones of preempting contexts since. A history
   is named by a digest, which does not depend on the order of the latter. */
typedef struct {
    uint64_t name;
    uint64_t before; /* The history without `access`; 0 if that is the context's own. */
    pawl_job_access access;
} history;

/* The names of the histories of some bytes, for one level. */
typedef struct patch {
    uint64_t names[PATCH_BYTES];
    uint64_t place;
    struct patch *next_in_slot, *next_of_level;
} patch;

static struct {
    pawl_triple_listener *listener;
    history *histories;
    size_t history_count;
    patch **patches;
    patch *of_level[PAWL_HARDWARE_LEVEL];
} watch;

void pawl_atomicity_start(pawl_triple_listener *listener)
{
    watch.listener = listener;
    watch.histories = pawl_host_reserve(TABLE_SLOTS * sizeof(history), false);
    watch.patches = pawl_host_reserve(TABLE_SLOTS * sizeof(patch *), false);
}

uint64_t pawl_atomicity_name(const pawl_job_access triple[3])
{
    uint64_t name = 0;
    for (size_t i = 0; i < 3; i++) {
        name = pawl_digest(name, 2 * (triple[i].code - triple[0].code) + triple[i].is_write);
    }
    return name % PAWL_JOB_ENDINGS + 1;
}

static history *history_named(uint64_t name)
{
    size_t slot = name % TABLE_SLOTS;
    while (watch.histories[slot].name && watch.histories[slot].name != name) {
        slot = (slot + 1) % TABLE_SLOTS;
    }
    return &watch.histories[slot];
}

static uint64_t extend(uint64_t before, pawl_job_access access)
{
    const uint64_t name = before + pawl_scramble(4 * access.code + 2 * access.is_write + !before);
    history *entry = history_named(name);
    if (!entry->name) {
        if (++watch.history_count > TABLE_SLOTS / 2) {
            pawl_host_refuse("--atomicity has met more than half a million sets of accesses");
        }
        *entry = (history){name, before, access};
    }
    return name;
}

static uint64_t *name_at(uintptr_t address, unsigned level, bool adds)
{
    const uint64_t place = address / PATCH_BYTES * PAWL_HARDWARE_LEVEL + level;
    patch **link = &watch.patches[pawl_scramble(place) % TABLE_SLOTS];
    while (*link && (*link)->place != place) {
        link = &(*link)->next_in_slot;
    }
    if (!*link && adds) {
        *link = pawl_host_allocate(sizeof(patch));
        **link = (patch){.place = place, .next_of_level = watch.of_level[level]};
        watch.of_level[level] = *link;
        pawl_memory_add((*link)->names, sizeof(*link)->names, pawl_scramble(place));
    }
    return *link ? &(*link)->names[address % PATCH_BYTES] : NULL;
}

static const history *own_access_of(uint64_t name)
{
    const history *entry = history_named(name);
    while (entry->before) {
        entry = history_named(entry->before);
    }
    return entry;
}

/* A read in between matters only after a write. */
static uint64_t with_intruder(uint64_t name, pawl_job_access access)
{
    const history *entry = history_named(name);
    for (; entry->before; entry = history_named(entry->before)) {
        if (!memcmp(&entry->access, &access, sizeof access)) {
            return name;
        }
    }
    return access.is_write || entry->access.is_write ? extend(name, access) : name;
}

/* R-W-R, W-W-R, R-W-W and W-R-W: the orders that no serial one explains. */
static void tell_triples(uint64_t name, pawl_job_access last)
{
    const pawl_job_access first = own_access_of(name)->access;
    for (const history *entry = history_named(name); entry->before;
         entry = history_named(entry->before)) {
        if (entry->access.is_write != (first.is_write && last.is_write)) {
            watch.listener((pawl_job_access[]){first, entry->access, last});
        }
    }
}

void pawl_atomicity_access(pawl_access piece, bool is_write)
{
    if (!watch.listener || pawl_host_is_pawl(piece.code)) {
        return;
    }
    const pawl_job_access access = {(uintptr_t)piece.code, is_write};
    const unsigned level = pawl_access_level();
    const unsigned preempted_levels = pawl_access_is_own(piece.address) ? 0 : level;
    uint64_t told = 0;
    for (size_t i = 0; i < piece.size; i++) {
        const uintptr_t address = (uintptr_t)piece.address + i;
        for (unsigned lower = 0; lower < preempted_levels; lower++) {
            uint64_t *name = watch.of_level[lower] ? name_at(address, lower, false) : NULL;
            if (name && *name) {
                *name = with_intruder(*name, access);
            }
        }
        if (pawl_sharing_touched_above(address, 1, level)) {
            uint64_t *name = name_at(address, level, true);
            if (*name && *name != told) {
                tell_triples(*name, access);
                told = *name;
            }
            *name = extend(0, access);
        }
    }
}

void pawl_atomicity_leave(void)
{
    const unsigned level = pawl_access_level();
    for (patch *each = level < PAWL_HARDWARE_LEVEL ? watch.of_level[level] : NULL; each;
         each = each->next_of_level) {
        memset(each->names, 0, sizeof each->names);
    }
}
