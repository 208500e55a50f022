/* How Cortex-M cores differ, as far as firmware that is built for one can tell. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *name;
    uint32_t cpuid;
    uint8_t priority_bits; /* The most that it can have. */
    bool needs_alignment;
    bool has_bit_bands;
} core_model;

/* Each runs the code of those before it, except that an M23 runs only an M0+'s. */
enum { CORE_M0_PLUS, CORE_M23, CORE_M3, CORE_M4, CORE_M33, CORE_COUNT };

extern const core_model cores[CORE_COUNT];

/* Whatever its letter case. Null if there is none. */
const core_model *core_named(const char *name);

/* The core that the section .ARM.attributes asks for: null if it is none of these, and an M33 if
   the section does not say. */
const core_model *core_of_attributes(const uint8_t *bytes, size_t size);
