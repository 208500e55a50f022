/* What the image's debug information tells of where its code has come from. */
#pragma once

#include "elf/cores.h"
#include "machine/memory.h"

/* For which the code at that address is compiled. Null unless gcc has recorded that. */
const core_model *origins_core_at(uint32_t address);

/* Whether the first address starts a statement, and the second is of the same line and column. All
   code of one use of a macro is. */
bool origins_are_one(uint32_t first, uint32_t second);

/* Tells of each place where a function is inlined, with the largest piece of its code. */
void origins_visit_inlined(void (*visit)(const char *name, memory_range code));
