/* Other programs that `pawl` relies on. */
#pragma once

#include "error.h"

/* The error names the Debian package, which must be called the same. */
bool program_is_installed(const char *program, GError **error);

/* Runs a program to its end, or until `pawl` dies. It holds the lock for as long as it lives, as
   its standard input. `output` may be null. */
bool program_run(const char *folder, const char *const *words, int lock, char **output,
                 bool *succeeded, GError **error);
