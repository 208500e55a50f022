/* Where the stacks of a foreign image end, on a core that has no limit for them. kernel.c keeps the
   floors in `cpu_history`. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Whether a stack pointer that moves so has overflowed. */
bool floors_are_passed(uint32_t from, uint32_t to);

/* Whether the running code's may move so, by them and by its limit register. */
bool floors_allow(uint32_t from, uint32_t to);

/* Whether an interrupt could make it, once it has gone down by `reach`. */
bool floors_are_near(uint32_t pointer, uint32_t reach);
