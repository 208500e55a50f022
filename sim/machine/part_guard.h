/* A user's part runs in the machine's own process. This fails the test if it crashes or hangs. */
#pragma once

#include <pawl/part.h>

/* The kind lies in a library of its own. */
void part_guard_add(const pawl_part_kind *kind);
