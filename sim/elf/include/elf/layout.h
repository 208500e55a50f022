/* Where an ELF image lies in memory. An image is foreign if it is for a Cortex-M and was not linked
   with one of Pawl's ports; only of such a one is more than that read. */
#pragma once

#include "cores.h"

#include <glib.h>

/* The core's own registers start here. */
#define LAYOUT_END 0xE0000000U

enum { LAYOUT_PAGE_SIZE = 4096 };

/* A section; or a segment, if the file lists no sections. None is empty, or reaches LAYOUT_END. */
typedef struct {
    uint32_t address, load_address, size;
    const uint8_t *bytes; /* Null for variables that are not loaded. */
    bool has_variables, has_code;
    bool is_unset; /* It has variables that only start-up code can set, if any does. */
} layout_piece;

typedef struct {
    bool is_foreign;
    bool has_symbols;
    const core_model *core;
    uint32_t vector_table, stack_top;
    bool has_name_above_stack; /* A symbol lies beyond its top, within the same MiB. */
    GArray *pieces;
    GBytes *file;
} layout;

/* The error says what is wrong with the file, and does not name it. */
layout *layout_read(const char *path, GError **error);
void layout_free(layout *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(layout, layout_free)

typedef struct {
    uint32_t start, size;
    bool is_ram;
} layout_region;

/* The memory that a foreign image may use, in whole pages and sorted. `declared` is more RAM. */
GArray *layout_regions(const layout *image, const layout_region *declared, size_t count);
