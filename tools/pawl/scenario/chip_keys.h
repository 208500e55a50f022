/* A scenario's keys for what target/declarations.h holds. */
#pragma once

#include "value_type.h"

extern const value_type irqs_type, memory_type, core_type, priority_bits_type, clock_hz_type;

/* `folder` is the scenario's. */
void chip_keys_read(GPtrArray *declarations, const fields *given, const char *folder);
