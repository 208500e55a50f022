/* A file that a command writes is whole or absent, however the command ends. A device, a pipe or
   a symbolic link is written as it is. */
#pragma once

#include "error.h"

#include <stdio.h>

/* Sets the error for a file that the command cannot write, from errno, and is false. */
bool output_fail(const char *path, GError **error);

/* Copies the rest of `source`. */
bool output_copy(FILE *source, FILE *file);

bool output_write(const char *path, const void *bytes, size_t size, GError **error);

/* Flushes the file, and says so if anything could not be written. */
bool output_is_written(FILE *file, const char *name);

/* A file that fills over a whole run, and has no name meanwhile. */
typedef struct {
    const char *path; /* Null if nothing is withheld. */
    FILE *content;
} withheld;

/* For a file that its writer has just opened, or for null. The path must last. */
withheld output_withhold(const char *path);

/* Once the writer has flushed. Without this the file is gone. */
bool output_release(const withheld *file, GError **error);

void withheld_clear(withheld *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(withheld, withheld_clear)
