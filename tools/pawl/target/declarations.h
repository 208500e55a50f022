/* What a test says of its chip from outside the firmware: firings, memory, models and the like.
   Each is kept as the word that gives it on a command line, such as `--irq=37:2`. */
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef enum {
    DECLARED_IRQ,
    DECLARED_MEMORY,
    DECLARED_FAIL_AT,
    DECLARED_MODEL,
    DECLARED_CORE,
    DECLARED_PRIORITY_BITS,
    DECLARED_CLOCK_HZ,
    DECLARED_KINDS,
} declared_kind;

enum {
    DECLARED_LINES = 240,
    DECLARED_TIMES_MAX = 65535,
    DECLARED_HZ_MAX = 2000000000,
    DECLARED_MEMORY_MAX = 32 << 20
};

/* A model's path is relative to `folder`, or to the working directory if that is null. */
bool declarations_add(GPtrArray *words, declared_kind kind, const char *text, const char *folder,
                      GError **error);

/* What follows the `=`; or null if the word is of another kind. */
const char *declarations_value(const char *word, declared_kind kind);

/* Of a DECLARED_IRQ. Returns false for any other word. */
bool declarations_read_irq(const char *word, uint32_t *line, uint32_t *times);

/* What GLib's option parser fills in. */
typedef struct {
    char **texts[DECLARED_KINDS];
} declarations_given;

GOptionEntry *declarations_options(declarations_given *given);
bool declarations_from_options(GPtrArray *words, const declarations_given *given, GError **error);

void declarations_given_clear(declarations_given *given);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(declarations_given, declarations_given_clear)
