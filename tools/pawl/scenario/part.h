/* A part of a scenario: its kind, its wiring, and what its controls start as. */
#pragma once

#include "script.h"
#include "value_type.h"

#include <pawl/gpio.h>
#include <pawl/harness/part_kinds.h>

typedef struct scenario scenario;

typedef struct {
    char *name;
    unsigned number;
    const pawl_part_kind *kind;
    char *source;  /* Of a user's kind; or null. */
    char *library; /* Likewise. */
    void *state;   /* As the scenario sets it, but for its lists. */
    pawl_wiring wiring;
    GArray *messages; /* Of pawl_message: what fits it on a target. */

    /* Its controls of these names, by which steps take its name for a pin. */
    unsigned pin; /* PAWL_PIN_COUNT if it has none. */
    bool active_level;
    bool has_resistor; /* Of a button: it holds the pin at the other level. */
} part;

enum { PART_VALUES_MAX = PAWL_TEXT_MAX / sizeof(int32_t) }; /* In one message. */

void part_clear(void *entry);

/* Adds those of the mapping. Each replaces one of its name from an earlier mapping. */
void parts_read(scenario *test, document *doc, node *mapping);

/* Once all are read. */
void parts_finish(scenario *test);

/* Zero is the start. */
typedef struct {
    unsigned part, message;
} part_cursor;

/* Fills a reply to WANT_PARTS, and returns its size. */
size_t parts_encode(const scenario *test, part_cursor *cursor, uint8_t reply[PAWL_REPLY_MAX]);

/* The key of that place in its wiring's pins; null just past the last. */
const char *part_bus_pin_key(const part *one, unsigned place);

/* The key under which a controller has that pin of the part; or null. A chip select is a plain pin.
 */
const char *part_controller_pin_key(const part *one, unsigned pin);

/* By pawl_bus_fault, up to a null. */
extern const char *const part_fault_names[];

/* It is an error unless the part is on a bus that can have the fault. */
void part_require_fault(document *doc, node *at, const part *one, pawl_bus_fault fault);
uint32_t part_read_fault_length(document *doc, node *length);

static inline bool part_is_button(const part *one)
{
    return one->kind == &pawl_button_kind;
}

/* Whether the step drives a pin or works a button; if so, gives the SET_PIN that does the same. */
bool part_step_drives_pin(const scenario *test, const script_entry *entry, pawl_step *drive);

part *scenario_part_at(const scenario *test, unsigned index);

/* The part with that name, whatever its letter case; on that pin; or with that number. Or NULL. */
const part *scenario_part_named(const scenario *test, node *name);
const part *scenario_part_on(const scenario *test, uint64_t pin);
const part *scenario_part_numbered(const scenario *test, uint64_t number);
