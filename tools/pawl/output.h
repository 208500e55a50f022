/* A file that a command writes is whole or absent, however the command ends. A device, a pipe or
   a symbolic link is written as it is. */
#pragma once

#include "error.h"

#include <stdio.h>

bool output_write(const char *path, const void *bytes, size_t size, GError **error);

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
