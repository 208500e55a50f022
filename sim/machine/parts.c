/* The scenario's parts as state of the machine, and the faults that a search gives them. */
#include "parts.h"

#include "machine.h"
#include "machine/state.h"
#include "part_guard.h"
#include "story.h"
#include "support/process.h"

#include <dlfcn.h>
#include <glib.h>
#include <pawl/harness/player_link.h>

enum { SMALL_MAX = 64 << 20 };

typedef struct {
    state_owner owner;
    char *start;
    size_t size;
} region;

/* The first holds all that is small. Then come each part's memory, and the storage. */
static region regions[1 + PAWL_PARTS_MAX + 1];
static size_t region_count = 1;

void *pawl_harness_allocate(size_t size, bool is_bulky)
{
    const size_t rounded = (MAX(size, 1) + 15) / 16 * 16;
    region *home = &regions[is_bulky ? region_count++ : 0];
    if (!is_bulky && rounded > SMALL_MAX - home->size) {
        return NULL;
    }
    home->start = home->start ?: process_reserve(is_bulky ? rounded : SMALL_MAX);
    home->size += rounded;
    return home->start + home->size - rounded;
}

void pawl_harness_touch(const void *bulky)
{
    region *touched = regions;
    while (bulky && touched->start != bulky) {
        touched++;
    }
    touched->owner.is_touched = true;
    machine_touch_player();
}

const pawl_part_kind *pawl_harness_find_kind(pawl_text name G_GNUC_UNUSED, pawl_text library)
{
    g_autofree char *path = g_strndup(library.bytes, library.length);
    void *opened = dlopen(path, RTLD_NOW);
    const pawl_part_kind *const *kind = opened ? dlsym(opened, "pawl_kind_of_file") : NULL;
    if (!kind) {
        process_refuse("cannot load a part: %s", dlerror());
    }
    part_guard_add(*kind);
    return *kind;
}

static void add_small(void *start, size_t size)
{
    state_add_large(&regions[0].owner, start, size);
}

void parts_add_state(void)
{
    pawl_parts_list_state(add_small);
    for (size_t i = 0; i < region_count; i++) {
        if (regions[i].size) {
            state_add_large(&regions[i].owner, regions[i].start, regions[i].size);
        }
    }
}

unsigned parts_count_faults(void)
{
    return pawl_part_count ? pawl_parts_count_faults() : 0;
}

void parts_inject_fault(unsigned index)
{
    unsigned part;
    const pawl_bus_fault fault = pawl_parts_inject_fault(index, &part);
    story_fault(part, fault);
}

/* ---- Edges that parts make by themselves ---- */

bool subject_find_edge(unsigned index, subject_edge *next)
{
    const pawl_pulsing found = pawl_parts_find_pulsing(index);
    *next = (subject_edge){found.part, pawl_client_time(found.wake_us),
                           found.origin == PAWL_PULSING_IS_NEW,
                           found.origin == PAWL_PULSING_FROM_START, found.is_periodic};
    return found.part;
}

void parts_shift_phase(uint32_t argument)
{
    const unsigned part = argument % (1U << JOB_PART_BITS);
    const uint64_t wake_us = board_now_us() + (argument >> JOB_PART_BITS);
    story_phase(part, (int64_t)(wake_us - pawl_parts_move_timer(part, wake_us)));
}
