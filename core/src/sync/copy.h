/* Moves a primitive's element. */
#pragma once

#include <pawl/detail/compiler.h>

#include <stdint.h>

/* A word at a time, as a small C library's memcpy takes five instructions for each byte. */
void pawl_copy_bytes(void *destination, const void *source, size_t size);

/* A null destination drops the element. Most elements are one word, for which a call would cost
   more than all the rest of a send. */
PAWL_ALWAYS_INLINE void pawl_copy_element(void *destination, const void *source, size_t size)
{
    if (!destination) {
        return;
    }
    if (__builtin_expect_with_probability(size == sizeof(uint32_t), 1, 0.99)) {
        __builtin_memcpy(destination, source, sizeof(uint32_t));
    } else if (size == 1) {
        __builtin_memcpy(destination, source, 1);
    } else {
        pawl_copy_bytes(destination, source, size);
    }
}
