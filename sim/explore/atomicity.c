#include "atomicity.h"

#include <stdlib.h>
#include <string.h>

enum { PATCH_BYTES = 16, TABLE_SLOTS = 1 << 20 };

/* The threads are numbered first, and then the levels of handlers. */
enum { CONTEXTS = PAWL_JOB_THREADS_MAX + PAWL_HARDWARE_LEVEL };

/* A context's last access to a byte, and the distinct ones of preempting contexts since. A history
   is named by a digest, which does not depend on the order of the latter. */
typedef struct {
    uint64_t name;
    uint64_t before; /* The history without `access`; 0 if that is the context's own. */
    pawl_job_access access;
} history;

/* The names of the histories of some bytes, for one context. */
typedef struct patch {
    uint64_t names[PATCH_BYTES];
    uint64_t place;
    struct patch *next_in_slot, *next_of_context;
} patch;

static struct {
    pawl_triple_listener *listener;
    history *histories;
    size_t history_count;
    patch **patches;
    patch *of_context[CONTEXTS];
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

static uint64_t *name_at(uintptr_t address, unsigned context, bool adds)
{
    const uint64_t place = address / PATCH_BYTES * CONTEXTS + context;
    patch **link = &watch.patches[pawl_scramble(place) % TABLE_SLOTS];
    while (*link && (*link)->place != place) {
        link = &(*link)->next_in_slot;
    }
    if (!*link && adds) {
        *link = pawl_host_allocate(sizeof(patch));
        **link = (patch){.place = place, .next_of_context = watch.of_context[context]};
        watch.of_context[context] = *link;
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

static unsigned context_of_level(unsigned level)
{
    return level ? PAWL_JOB_THREADS_MAX + level - 1 : pawl_machine.course.thread;
}

static void intrude(uintptr_t address, unsigned context, pawl_job_access access)
{
    uint64_t *name = watch.of_context[context] ? name_at(address, context, false) : NULL;
    if (name && *name) {
        *name = with_intruder(*name, access);
    }
}

/* A thread that blocks or yields expects the other threads to run. */
static void intrude_on_preempted(uintptr_t address, unsigned level, pawl_job_access access)
{
    const pawl_course *course = &pawl_machine.course;
    for (unsigned thread = 0; thread <= course->last_thread; thread++) {
        if (level || course->preempted >> thread & 1) {
            intrude(address, thread, access);
        }
    }
    for (unsigned lower = 1; lower < level; lower++) {
        intrude(address, context_of_level(lower), access);
    }
}

void pawl_atomicity_access(pawl_access piece, bool is_write)
{
    if (!watch.listener || pawl_host_is_pawl(piece.code)) {
        return;
    }
    const pawl_job_access access = {(uintptr_t)piece.code, is_write};
    const unsigned level = pawl_access_level();
    uint64_t told = 0;
    for (size_t i = 0; i < piece.size; i++) {
        const uintptr_t address = (uintptr_t)piece.address + i;
        if (!level || !pawl_access_is_own(piece.address)) {
            intrude_on_preempted(address, level, access);
        }
        if (pawl_access_is_threatened((const void *)address, 1)) {
            uint64_t *name = name_at(address, context_of_level(level), true);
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
    for (patch *each = watch.of_context[context_of_level(pawl_access_level())]; each;
         each = each->next_of_context) {
        memset(each->names, 0, sizeof each->names);
    }
}
