/* The stack and the heap have no types by address, so there the source tells what cannot tear. */
#pragma once

#include "variables.h"

/* Sorted ranges of the user's code, for the lines that name a pointer, a long or the like, and
   nothing that has 8 bytes on the target too. */
GArray *whole_code_find(const image *built);
