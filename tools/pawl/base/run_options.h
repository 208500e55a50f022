/* What the command line says of how to build and run any test. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    char **tests;
    char *target;
    GPtrArray *compiler_flags; /* A word each, with absolute paths. */
    GPtrArray *declarations;   /* See target/declarations.h. */
    gboolean json;
    gboolean is_release;
    uint64_t seed;
    uint64_t work_limit;
    bool has_target;
    bool has_work_limit;
} options;
