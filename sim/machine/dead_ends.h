/* Code from which there is no way on. This is also the part of failures.h that needs no names. */
#pragma once

#include "machine/memory.h"

/* Whether the code there comes round in a circle without a look at anything. It may sleep. */
bool dead_ends_have(uint32_t address);

/* Whether the function loops, and has no way out. */
bool dead_ends_trap(memory_range function);
