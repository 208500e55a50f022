/* Flash that the firmware writes with plain stores. It is mapped as RAM, but starts erased and
   outlives a loss of power. */
#pragma once

#include "machine/memory.h"

enum { FLASH_ERASED = 0xFF };

/* Once it is mapped, and before anything is loaded there. It is rounded out to whole pages. */
void flash_pages_add(memory_range range);

/* Of the memory that the test declares, that which lies where chips have their flash. */
void flash_pages_add_declared(uint32_t vector_table, uint32_t stack_top);

bool flash_pages_have(uint32_t address);

/* What comes of a power cut depends on them, so it is as if hardware read them. */
void flash_pages_watch(void);
