/* Which words of the heap the firmware may use. On a chip a use after free, or a write just beyond
   a block, works until that memory is needed, so no assertion need ever see it. */
#pragma once

#include "access.h"

/* From the lowest block that has been given out to just behind the highest. */
extern memory_range heap;

static inline bool heap_has(uint32_t address)
{
    return address - heap.start < heap.size;
}

/* Once all RAM is mapped. */
void heap_start(void);
void heap_reset(void);

/* The allocator has given out that block. */
void heap_give(memory_range block);

/* It is about to take back the one at that address. Returns it; empty if it knows of none there. */
memory_range heap_take(uint32_t address);

/* What is wrong with the access, unless the allocator makes it; or null. */
const char *heap_objection(const access_record *wanted);
