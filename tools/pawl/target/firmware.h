/* What is built for a target. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* C and assembly sources, or one image that is already built. All paths are absolute. */
typedef struct {
    GPtrArray *files;
    GPtrArray *flags; /* For the compiler and the linker, a word each. */
    bool is_image;
} firmware;

/* As the compiler's -x names it; null if that is no source. */
static inline const char *firmware_language(const char *path)
{
    const char *suffix = strrchr(path, '.') ?: "";
    return !g_ascii_strcasecmp(suffix, ".c")   ? "c"
           : !g_ascii_strcasecmp(suffix, ".s") ? "assembler-with-cpp"
                                               : NULL;
}
