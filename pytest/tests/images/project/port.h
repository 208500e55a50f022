/* Switches threads, for either kernel. */
#pragma once

#include "chip.h"

#ifndef TICK_CYCLES
#define TICK_CYCLES 100000
#endif

/* The kernel's: takes where the running thread is saved, and gives where the next is. */
uint32_t *choose(uint32_t *saved);

uint32_t *prepare_stack(uint32_t *top, void (*function)(void), void (*end)(void));
_Noreturn void start_first_thread(void);

static inline void request_switch(void)
{
    REGISTER(0xE000ED04) = 1 << 28;
}
