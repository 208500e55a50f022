/* A search fails firmware that uses or frees memory which it has freed. On a chip that works until
   the memory is given out again, so no assertion need ever see it. */
#pragma once

#include "access.h"
#include "machine/memory.h"

/* Empty unless the image has picolibc's allocator, in the version that Pawl is built with. */
extern memory_range heap;

void heap_start(void);

static inline bool heap_has(uint32_t address)
{
    return address - heap.start < heap.size;
}

/* Notes that the access depends on what is free. Returns whether a rival can change that. */
bool heap_is_contested(const access_record *wanted);

/* Whether the running code may make it. */
bool heap_allows(const access_record *wanted);

/* Fails the firmware if it is about to free memory that is free. */
void heap_look(void);
