/* The scenario's parts as state of the machine, and the faults that a search gives them. */
#include "parts.h"

#include "machine.h"
#include "machine/nvic.h"
#include "machine/state.h"
#include "part_guard.h"
#include "story.h"
#include "support/process.h"

#include <dlfcn.h>
#include <glib.h>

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
    pawl_pin_wires_list_state(add_small);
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

/* ---- Edges. Of each part there are two: its next, and the one behind that. ---- */

unsigned parts_count_edges(void)
{
    unsigned count = 0;
    while (2 * count < JOB_EDGES_MAX && board_now_us() && pawl_parts_find_pulsing(count)) {
        count++;
    }
    return 2 * count;
}

void parts_note_wake(void)
{
    if (!pawl_part_count || !machine_given.is_searched) {
        return;
    }
    uint8_t *most = &machine_given.job->progress.edges;
    *most = (uint8_t)MAX(*most, parts_count_edges());
    const unsigned pins = VECTOR_FIRST_IRQ + board.pins_irq;
    nvic_vectors only_pins = {0};
    only_pins.words[pins / 64] = UINT64_C(1) << pins % 64;
    machine_history.was_woken_by_pins = !memcmp(&nvic.pending, &only_pins, sizeof only_pins);
}

static unsigned part_of(unsigned edge)
{
    return pawl_parts_find_pulsing((edge - 1) / 2);
}

/* No signal has two edges at one instant, so the firmware gets to deal with the last one first. */
bool parts_edge_is_possible(unsigned edge)
{
    return machine.stop == STOP_IDLE || !pawl_parts_has_just_woken(part_of(edge)) ||
           !(machine_history.was_woken_by_pins || nvic.next_vector ||
             nvic_has_vector(&nvic.active, VECTOR_FIRST_IRQ + board.pins_irq));
}

/* The second is for firmware that heeds only rising edges, or only falling ones. */
void parts_hasten_edge(unsigned edge)
{
    const unsigned part = part_of(edge);
    story_edge(part);
    for (unsigned count = (edge - 1) % 2 + 1; count; count--) {
        pawl_parts_hasten(part);
        machine_advance(board_now_us());
        if (nvic_has_vector(&nvic.pending, VECTOR_FIRST_IRQ + board.pins_irq)) {
            return;
        }
    }
}
