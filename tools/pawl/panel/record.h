/* Saves a run up to its present moment as a scenario: the inputs as steps, and what the LEDs and
   the console did as expectations. */
#pragma once

#include "board.h"

/* The rig must be at rest. Writes a new file in the working directory, and returns a sentence that
   names it. */
char *record_save(const rig *machine, const board *parts, GError **error);
