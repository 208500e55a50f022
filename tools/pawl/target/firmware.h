/* What is built for a target. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* C, C++ and assembly sources, or one image that is already built. All paths are absolute. */
typedef struct {
    GPtrArray *files;
    GPtrArray *flags;        /* For the compiler and the linker, a word each. */
    GPtrArray *declarations; /* See declarations.h. */
    bool is_image;
    bool is_foreign; /* An image that knows nothing of Pawl. */
    bool is_stripped;
    const char *linked_image; /* Of models: the one whose symbols they may use. */
    GPtrArray *part_files;    /* Users' parts, which take none of the flags. It may be null. */
} firmware;

/* Whether only the target `m33` can run it. */
static inline bool firmware_needs_machine(const firmware *code)
{
    return code->is_foreign || code->declarations->len;
}

/* As the compiler's -x names it; null if that is no source. */
static inline const char *firmware_language(const char *path)
{
    const char *suffix = strrchr(path, '.') ?: "";
    static const char *const languages[][2] = {
        {".c", "c"}, {".cpp", "c++"}, {".cc", "c++"}, {".cxx", "c++"}, {".s", "assembler-with-cpp"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(languages); i++) {
        if (!g_ascii_strcasecmp(suffix, languages[i][0])) {
            return languages[i][1];
        }
    }
    return NULL;
}
