/* Moves a primitive's element. */
#pragma once

#include <pawl/compiler.h>

#include <stdint.h>

/* A null destination drops the element. Most elements are one word, for which a call to memcpy
   would cost more than all the rest of a send. */
PAWL_ALWAYS_INLINE void pawl_copy_element(void *destination, const void *source, size_t size)
{
    if (!destination) {
        return;
    }
    if (__builtin_expect_with_probability(size == sizeof(uint32_t), 1, 0.99)) {
        __builtin_memcpy(destination, source, sizeof(uint32_t));
    } else {
        __builtin_memcpy(destination, source, size);
    }
}
