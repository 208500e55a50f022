/* An image that knows nothing of Pawl, and the models that a test puts beside it. */
#pragma once

#include "elf/layout.h"

/* Maps its memory and loads it, in place of image_load. */
void foreign_load(const char *path);

/* Takes the core out of reset. Nothing marks the start of main, so the run begins here. */
void foreign_boot(void);

/* The same for a later reset. */
void foreign_restart(bool loses_ram);

/* Whether nothing could interrupt the firmware so far. What it writes until then, such as the
   initial values of its variables, is no part of any race. */
bool foreign_is_starting(void);

/* Its pieces that hold code or constants; null behind the last. */
const layout_piece *foreign_constants(unsigned index);
