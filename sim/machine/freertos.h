/* FreeRTOS's tasks, by the symbols of tasks.c or the shapes of its data. Each is known by the
 * address of its TCB. */
#pragma once

#include "search/job.h"

typedef enum {
    FREERTOS_DELETED,
    FREERTOS_READY,
    FREERTOS_DELAYED,
    FREERTOS_BLOCKED, /* With no timeout. */
    FREERTOS_UNKNOWN, /* Of a stripped image: it may be blocked, or about to be deleted. */
} freertos_state;

typedef struct {
    freertos_state state;
    uint32_t priority;
    uint32_t stack_floor;
    uint32_t saved_pointer; /* Below all that is saved of it, while it is switched out. */
    uint32_t holder;        /* Of the mutex that it waits for; or 0. */
} freertos_task;

void freertos_start(void);

/* 0 in any other firmware. */
uint32_t freertos_current(void);

freertos_task freertos_read(uint32_t task);
story_task freertos_name(uint32_t task);
bool freertos_is_idle(uint32_t task);

/* Whether the idle task's loop reads that to see if it has work. What it misses it sees in the next
   turn, so it does not matter whether an interruption comes before the read or after it. */
bool freertos_idle_polls(uint32_t address);
