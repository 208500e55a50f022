/* Finds the files that a glob stands for. */
#pragma once

#include <glib.h>

/* `*`, `?` and `[...]` match within a name, and a folder named `**` stands for any folders or none.
   Hidden names need their dot. Returns absolute paths, sorted. */
GPtrArray *sources_matching(const char *folder, const char *pattern);
