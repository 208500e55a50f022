/* From a command's TEST arguments to its tests. */
#pragma once

#include "scenario.h"

/* Scenarios in the order given, those of a folder by name; then all C files as one firmware. Bad
   input becomes a scenario with an error. `flags` are added to each firmware's own. */
GPtrArray *collect_tests(char *const *arguments, const GPtrArray *flags);

/* Whether the name is a scenario's or a C file's. */
bool collect_is_source(const char *path);
