/* A queue of bytes. Its user keeps other contexts out. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { BYTE_RING_SIZE = 1024 }; /* A power of two, so that the counts may wrap. */

/* Zero is empty. */
typedef struct {
    uint32_t pushed, popped;
    uint8_t bytes[BYTE_RING_SIZE];
} byte_ring;

static inline bool byte_ring_is_empty(const byte_ring *ring)
{
    return ring->pushed == ring->popped;
}

static inline bool byte_ring_is_full(const byte_ring *ring)
{
    return ring->pushed - ring->popped == BYTE_RING_SIZE;
}

static inline void byte_ring_push(byte_ring *ring, uint8_t byte)
{
    ring->bytes[ring->pushed++ % BYTE_RING_SIZE] = byte;
}

static inline uint8_t byte_ring_pop(byte_ring *ring)
{
    return ring->bytes[ring->popped++ % BYTE_RING_SIZE];
}
