/* The FIFOs of the UARTs and the buses. What is beyond `count` is zero, so that equal states have
   equal bytes. */
#pragma once

#include "state.h"

#include <string.h>

static inline void fifo_push(fifo *queue, uint16_t entry)
{
    queue->entries[queue->count++] = entry;
}

static inline uint16_t fifo_pop(fifo *queue)
{
    const uint16_t oldest = queue->entries[0];
    memmove(queue->entries, queue->entries + 1, sizeof queue->entries - sizeof oldest);
    queue->entries[FIFO_SIZE_MAX - 1] = 0;
    queue->count--;
    return oldest;
}
