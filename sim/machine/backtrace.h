/* Where the firmware is, by its debug information. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* From the innermost frame on, through exceptions. Each address lies within the instruction or the
   call. Returns how many it stored. */
size_t backtrace_take(uint32_t *addresses, size_t capacity);

/* The same for a thread that is switched out, from the registers that unwinding needs. */
typedef struct {
    uint32_t pc, pointer, link, frame_pointer;
} backtrace_start;

backtrace_start backtrace_here(void);
size_t backtrace_take_from(backtrace_start start, uint32_t *addresses, size_t capacity);

/* The running instruction or, if that is the C library's, the call that led there. */
uint32_t backtrace_site(void);
