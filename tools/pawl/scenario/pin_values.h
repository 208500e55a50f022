/* How steps name pins, parts and levels. */
#pragma once

#include "step_reader.h"

extern const value_type pin_type, level_type;

/* The keys that read_pin reads. Wokwi has a second name for `pin` in some steps. */
#define PIN_KEYS_WITH_ALIAS(second_name)                                                           \
    {"pin", &pin_type, .is_required = true, .unless = "part-id", .alias = (second_name)},          \
    {                                                                                              \
        "part-id", .type = &word_type                                                              \
    }
#define PIN_KEYS PIN_KEYS_WITH_ALIAS(NULL)

/* Null after an error. */
const part *read_part(step_reader *reader, node *name);
unsigned read_pin(step_reader *reader, const fields *given);
unsigned read_level(step_reader *reader, node *value, unsigned pin, bool may_float);

/* From PIN_KEYS and `value`. */
pawl_step read_pin_and_level(step_reader *reader, const fields *given, bool may_float);

/* The level at which the pin's part is on; high if it has none. */
bool active_level(const step_reader *reader, unsigned pin);
