/* Tells which outputs of a build are still made of the files that they were made of.

   ninja asks only whether an input is newer. It misses a file that an older one has replaced, a
   link or folder that leads elsewhere, and a new header that is found before the old one. */
#pragma once

#include "firmware.h"
#include "target.h"

#include <time.h>

/* A line for each output in `folder`, which changes if that must be made again. `listing` is from
   `ninja -t deps`. An output has no line if a file is missing, or, unless `began` is null, if one
   has changed after that or has the assembler read others. */
GString *freshness_describe(const char *folder, const char *listing, const firmware *code,
                            const target *chip, const struct timespec *began);

/* Whether both descriptions have the same line for the output. */
bool freshness_agree(const char *first, const char *second, const char *output);

/* A digest of the compiler's files, and of what it takes from the environment. */
char *freshness_of_compiler(const char *command);
