/* The options that every command with a TEST takes. */
#pragma once

#include "error.h"

#include <stdint.h>

typedef struct {
    char **tests;
    char *target;
    GPtrArray *compiler_flags; /* -D and -I, with absolute paths. */
    gboolean json;
    gboolean is_release;
    uint64_t seed;
    uint64_t work_limit;
    bool has_target;
    bool has_work_limit;
} options;

/* `arguments` starts with the command's name. `own` are the command's further options. */
bool options_parse(options *common, char **arguments, const char *summary, const GOptionEntry *own,
                   GError **error);

void options_clear(options *common);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(options, options_clear)
