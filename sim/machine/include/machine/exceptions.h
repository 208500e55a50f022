/* Exception entry and return. Floating-point state is stacked at once, where the chip puts that off
   until the handler uses the FPU. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The stack of exception_call, which is the machine's own. Its lowest bytes are free for results.
 */
#define EXCEPTIONS_HARDWARE_STACK 0xF0000000U
enum { EXCEPTIONS_HARDWARE_STACK_SIZE = 64 << 10 };

enum { RETURN_TO_PSP = 1 << 2, RETURN_TO_THREAD = 1 << 3, RETURN_BASIC = 1 << 4 };

/* What the core stacks, by the word. */
enum { FRAME_LR = 5, FRAME_PC, FRAME_XPSR, FRAME_BASIC_WORDS, FRAME_EXTENDED_WORDS = 26 };
enum { XPSR_PADDED = 1 << 9 };

static inline uint32_t exception_frame_size(uint32_t exception_return)
{
    return 4 * (exception_return & RETURN_BASIC ? FRAME_BASIC_WORDS : FRAME_EXTENDED_WORDS);
}

void exceptions_start(void);
void exceptions_reset(void);

/* These return false after a fault, which `cpu_fault` describes. A handler whose frame does not fit
   is not entered; the HardFault's always is. */
bool exception_enter(unsigned vector);
bool exception_return(void);

/* Calls a function of the firmware's as if it were hardware: at any moment, masked, above every
   exception, and on a stack apart. It ends in an exception's return from VECTOR_HARDWARE. */
void exception_call(uint32_t function, uint32_t first, uint32_t second);

/* The running handler's own stack lies below this. 0 in thread mode. */
uint32_t exceptions_frame_top(void);

/* How many exceptions are active. */
unsigned exceptions_depth(void);
