/* Accesses that are not simply RAM's: to the core's and the board's devices, to the plain memory
   that stands for other peripherals, and to bit-band aliases. */
#pragma once

#include "machine/memory.h"

void peripherals_map_sparse(memory_range range);
void peripherals_map_bit_band(memory_range range);
void peripherals_map_device(memory_range range);

/* After ENGINE_DEVICE. */
void peripherals_serve(void);
