/* The firmware's variables, by its debug information. */
#pragma once

#include "image.h"
#include "types.h"

typedef struct {
    uint64_t address;
    const char *name;
    type kind;
    bool is_pawls;
} static_variable;

typedef struct {
    GArray *statics; /* By address. */
} variables;

variables variables_read(const image *built);
void variables_clear(variables *all);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(variables, variables_clear)

/* What lies in some bytes of static data. */
typedef struct {
    char *name;            /* "ring.bytes[3]"; null if nothing does. */
    uint64_t offset, size; /* Of the bytes in it, and of it. */
    enum { SHOWN_UNSIGNED, SHOWN_SIGNED, SHOWN_FLOAT, SHOWN_POINTER, SHOWN_BITS } shown;
    bool is_pawls;    /* It lies in a variable or a type of Pawl's. */
    char *bit_fields; /* Those of its own that the bytes hold, as "`a`, `b`"; or null. */
} variable_part;

static inline void variable_part_clear(variable_part *found)
{
    g_free(found->name);
    g_free(found->bit_fields);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(variable_part, variable_part_clear)

/* With a size of 0, the largest part that starts there. */
variable_part variables_find(const variables *all, uint64_t address, uint64_t size);
