/* From a command's TEST arguments to its tests. */
#pragma once

#include "base/run_options.h"
#include "scenario.h"

/* Scenarios in the order given, those of a folder by name; then all C files as one firmware. Bad
   input becomes a scenario with an error. */
GPtrArray *collect_tests(const options *common);

/* Adds the command line's flags and declarations to the test's own, as collect_tests does. */
void collect_add_options(scenario *test, const options *common);

/* Whether the name is a scenario's or a C file's. */
bool collect_is_source(const char *path);

/* The target that a test is to run on, or null if it is not for the one that the user has chosen.
 */
const char *collect_target_of(const scenario *test, const options *common, bool searches);
