/* The lines of the files that the panel shows, each read once. */
#pragma once

#include <glib.h>

GHashTable *sources_new(void);

/* As printable text, and empty if the file cannot be read. It lasts as long as the table. */
const GPtrArray *sources_lines(GHashTable *sources, const char *path);
