/* How Cortex-M cores differ, as far as firmware that is built for one can tell. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What a core may have beyond Armv6-M. */
enum {
    CORE_BASELINE = 1, /* Division, exclusives, MOVW and CBZ */
    CORE_MAINLINE = 2, /* The rest of Thumb-2, and unaligned accesses */
    CORE_DSP = 4,      /* And perhaps an FPU */
    CORE_V8 = 8,
};

typedef struct {
    const char *name;
    const char *architecture; /* As gcc names it. */
    uint32_t cpuid;
    uint8_t priority_bits; /* The most that it can have. */
    uint8_t lacks;
    bool has_bit_bands;
} core_model;

enum { CORE_M0_PLUS, CORE_M23, CORE_M3, CORE_M4, CORE_M33, CORE_COUNT };

extern const core_model cores[CORE_COUNT];

/* Whatever its letter case. Null if there is none. */
const core_model *core_named(const char *name);

/* The one for which gcc has compiled, by what it records of its flags. Null if that does not say.
 */
const core_model *core_of_producer(const char *producer);

/* The core that the section .ARM.attributes asks for: null if it is none of these, and an M33 if
   the section does not say. */
const core_model *core_of_attributes(const uint8_t *bytes, size_t size);
