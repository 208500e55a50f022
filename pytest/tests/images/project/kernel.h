/* A small preemptive kernel. The most urgent thread that is ready runs; equals take turns at each
   tick. */
#pragma once

#include "chip.h"

#include <stddef.h>

typedef struct {
    volatile unsigned count;
} semaphore;

#define SPAWN(function, priority, words)                                                           \
    do {                                                                                           \
        static _Alignas(8) uint32_t stack[words];                                                  \
        spawn(function, priority, stack + (words));                                                \
    } while (0)

void spawn(void (*function)(void), unsigned priority, uint32_t *stack_top);
_Noreturn void run_threads(void);

void sleep_ticks(unsigned count);
void take(semaphore *wanted);
void give(semaphore *given); /* Also from a handler. */
