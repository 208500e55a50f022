/* Where the firmware is, by its debug information. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* From the innermost frame on, through exceptions. Each address lies within the instruction or the
   call. Returns how many it stored. */
size_t backtrace_take(uint32_t *addresses, size_t capacity);

/* The running instruction or, if that is the C library's, the call that led there. */
uint32_t backtrace_site(void);
