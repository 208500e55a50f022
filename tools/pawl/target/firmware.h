/* What is built for a target. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* C sources, or one image that is already built. All paths are absolute. */
typedef struct {
    GPtrArray *files;
    GPtrArray *flags; /* -D and -I */
    bool is_image;
} firmware;
