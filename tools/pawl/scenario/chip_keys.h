/* A scenario's keys for what target/declarations.h holds. */
#pragma once

#include "target/declarations.h"
#include "value_type.h"

extern const value_type irqs_type, memory_type, core_type, priority_bits_type, clock_hz_type;

typedef struct {
    const char *name;
    const value_type *pair; /* Its two values are joined as on the command line; or null. */
} chip_key;

/* Those up to DECLARED_MODEL take lists. */
extern const chip_key chip_keys[DECLARED_KINDS];

/* `folder` is the scenario's. */
void chip_keys_read(GPtrArray *declarations, const fields *given, const char *folder);
