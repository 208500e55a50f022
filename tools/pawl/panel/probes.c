#include "probes.h"

#include "debuginfo/types.h"
#include "debuginfo/variables.h"

#include <pawl/gpio.h>

#include <inttypes.h>

enum { OBJECTS_MAX = 256 };

/* A variable, or a part of one. Its size is 0 if there is no such part. */
typedef struct {
    type kind;
    uint64_t address;
} place;

static place place_of(Dwarf_Die *member, uint64_t base)
{
    return (place){type_of(member), base + type_number(member, DW_AT_data_member_location)};
}

static place member_named(place whole, const char *name)
{
    if (!type_is_struct(&whole.kind)) {
        return (place){0};
    }
    FOR_EACH_CHILD (member, &whole.kind.entry) {
        if (!g_strcmp0(dwarf_diename(&member), name)) {
            return place_of(&member, whole.address);
        }
    }
    return (place){0};
}

static place element_at(place array, uint64_t index)
{
    const type element =
        array.kind.tag == DW_TAG_array_type ? type_of(&array.kind.entry) : (type){0};
    return (place){element, array.address + index * element.size};
}

static uint64_t length_of(place array)
{
    return array.kind.size / MAX(element_at(array, 0).kind.size, 1);
}

static void add(GArray *probes, probe_kind kind, place word, const char *name, uint64_t detail)
{
    if (word.kind.size) {
        const probe found = {kind, word.address, word.kind.size, g_strdup(name), detail};
        g_array_append_val(probes, found);
    }
}

static void add_objects(GArray *probes, place whole, const char *name);

static void add_elements(GArray *probes, place array, const char *name)
{
    const unsigned before = probes->len;
    /* If the first has none, nor have the rest. */
    for (uint64_t i = 0; i < length_of(array) && (!i || probes->len > before); i++) {
        g_autofree char *indexed = g_strdup_printf("%s[%" PRIu64 "]", name, i);
        add_objects(probes, element_at(array, i), indexed);
    }
}

static void add_members(GArray *probes, place whole, const char *name)
{
    FOR_EACH_CHILD (member, &whole.kind.entry) {
        const char *own = dwarf_diename(&member);
        g_autofree char *dotted = g_strconcat(name, own ? "." : NULL, own, NULL);
        if (type_is_part(&member)) {
            add_objects(probes, place_of(&member, whole.address), dotted);
        }
    }
}

static void add_objects(GArray *probes, place whole, const char *name)
{
    if (probes->len >= OBJECTS_MAX) {
        return;
    }
    const place count = member_named(member_named(whole, "channel"), "count");
    const place slots = member_named(whole, "slots");
    if (count.kind.size && slots.kind.tag == DW_TAG_array_type) {
        add(probes, PROBE_CHANNEL, count, name, length_of(slots));
    } else if (whole.kind.tag == DW_TAG_array_type) {
        add_elements(probes, whole, name);
    } else if (!type_is_struct(&whole.kind)) {
        return;
    } else if (!g_strcmp0(dwarf_diename(&whole.kind.entry), "pawl_mutex")) {
        add(probes, PROBE_MUTEX, member_named(whole, "holder"), name, 0);
    } else {
        add_members(probes, whole, name);
    }
}

/* The pin driver and the simulator's pins each have a variable of this name. */
static void add_pins(GArray *probes, place pins)
{
    add(probes, PROBE_PULLED_UP, member_named(pins, "pulled_up"), NULL, 0);
    for (unsigned pin = 0; length_of(pins) == PAWL_PIN_COUNT && pin < PAWL_PIN_COUNT; pin++) {
        const place state = element_at(pins, pin);
        const place taken = member_named(state, "is_gpio");
        if (taken.kind.size) {
            add(probes, PROBE_PIN_CLAIMED, taken, NULL, pin);
            add(probes, PROBE_PIN_IS_OUTPUT, member_named(state, "is_output"), NULL, pin);
        }
    }
}

static void clear_probe(void *entry)
{
    g_free(((probe *)entry)->name);
}

GArray *probes_find(const image *built)
{
    GArray *probes = g_array_new(false, false, sizeof(probe));
    g_array_set_clear_func(probes, clear_probe);
    g_auto(variables) all = variables_read(built);
    for (unsigned i = 0; i < all.statics->len; i++) {
        const static_variable *each = &g_array_index(all.statics, static_variable, i);
        add_objects(probes, (place){each->kind, each->address}, each->name);
    }
    for (unsigned i = 0; i < all.statics->len; i++) {
        const static_variable *each = &g_array_index(all.statics, static_variable, i);
        if (g_str_equal(each->name, "pins")) {
            add_pins(probes, (place){each->kind, each->address});
        }
    }
    return probes;
}
