/* A built firmware, and what its debug information tells. */
#pragma once

#include "target/target.h"

#include <elfutils/libdw.h>
#include <stdint.h>

typedef struct image {
    char *path;
    const target *chip;
    int descriptor;
    Elf *file;
    Dwarf *dwarf; /* Null without debug information. */

    /* Of an image from the user's own build. Either pointer may be null. */
    bool is_foreign;
    char *kernel_folder;
    struct image *models;
} image;

/* A place in the user's source. */
typedef struct {
    char *function; /* May be null. */
    char *file;
    unsigned line;
    bool is_users;
} location;

image *image_open(const char *path, const target *chip, GError **error);
void image_close(image *built);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(image, image_close)

/* A path from the debug information, made absolute. */
char *image_source_path(Dwarf_Die *unit, const char *path);
bool image_is_own_source(const image *built, const char *absolute_path);

/* Whether it is part of a Cortex-M's C library, or of the compiler's. */
bool image_is_library_unit(Dwarf_Die *unit);

GArray *locations_new(void);

/* Appends the user's functions that are at an address, from the innermost inlined one on. */
void image_locate(const image *built, uint64_t address, GArray *locations);

/* The same with Pawl's own functions, and the C library's. */
void image_locate_all(const image *built, uint64_t address, GArray *locations);

/* Where it starts, or 0. */
uint64_t image_function(const image *built, const char *name);

/* "main.c:12"; or the file alone, for line 0. */
char *image_place(const char *file, unsigned line);

bool image_is_64_bit(const image *built);
