/* The plainest model of a queue of waiters, for property tests. */
#pragma once

#include "support.h"

enum { MODEL_SIZE = 6 };

typedef struct {
    unsigned priority;
    uint32_t value;
} model_entry;

typedef struct {
    size_t count;
    model_entry entries[MODEL_SIZE];
} model_queue;

static inline void model_push(model_queue *queue, unsigned priority, uint32_t value)
{
    PAWL_ASSERT(queue->count < MODEL_SIZE);
    size_t place = queue->count++;
    for (; place > 0 && queue->entries[place - 1].priority < priority; place--) {
        queue->entries[place] = queue->entries[place - 1];
    }
    queue->entries[place] = (model_entry){priority, value};
}

static inline uint32_t model_pop(model_queue *queue)
{
    PAWL_ASSERT(queue->count > 0);
    const uint32_t value = queue->entries[0].value;
    memmove(queue->entries, queue->entries + 1, --queue->count * sizeof(model_entry));
    return value;
}

/* Sums up who got what, so that the model and the real thing compare as two numbers. */
static inline uint32_t model_receipt(uint32_t ticket, uint32_t value)
{
    return (ticket * 2654435761U) ^ (value * 40503U);
}
