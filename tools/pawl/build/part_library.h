/* A user's kind of part, built as a library for the host. */
#pragma once

#include "base/error.h"

#include <pawl/part.h>

enum { PART_CONTROL_NAME_MAX = 40 };

/* The kind lasts as long as the process. `library` is set to the file that it came from. */
const pawl_part_kind *part_library_load(const char *source, char **library, GError **error);
