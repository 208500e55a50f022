/* Saves a run up to its present moment as a scenario: the inputs as steps, and what the LEDs and
   the console did as expectations. */
#pragma once

#include "board.h"

/* The seekable_run must be at rest. Writes a new file in the working directory, and returns a
   sentence that names it. */
char *record_save(const seekable_run *machine, const board *parts, GError **error);
