/* An image's debug information. */
#pragma once

#include <elfutils/libdw.h>

/* A linker leaves the lines and unwind rules of dropped code at address 0, where many chips have
   their flash. These are moved to here and above. */
#define DEBUG_DROPPED_CODE 0xF8000000U

/* The file must be mapped privately, for it is changed. Null if it has no debug information. */
Dwarf *debug_open(Elf *file);
