/* Coroutines. All of a suspended one's registers are on its stack, so that a copy of the stack is a
   copy of the coroutine. */
#pragma once

#include <stdint.h>

/* Returns the stack pointer of a coroutine that starts in `entry`, which may not return. The stack
   must be zeroed. */
void *pawl_stack_prepare(uintptr_t top, void (*entry)(void));

/* Suspends the caller into `suspended`, and resumes the other. */
void pawl_stack_switch(void **suspended, void *resumed);
