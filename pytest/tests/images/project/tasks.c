#include "tasks.h"

#include "port.h"

#include <string.h>

enum { TASKS_MAX = 5, PRIORITIES = 4 };

/* Only what it says of its list is kept up. */
typedef struct {
    uint32_t value, next, previous;
    void *owner;
    list *container;
} item;

typedef struct {
    uint32_t *saved;
    item state, event;
    uint32_t priority;
    uint32_t *stack;
    char name[16];
} task;

static task tasks[TASKS_MAX];
static unsigned task_count;
static _Alignas(8) uint32_t heap[1024] __attribute__((section(".bss.last")));
static unsigned heap_used = 64;

task *volatile pxCurrentTCB;
static list pxReadyTasksLists[PRIORITIES], xPendingReadyList, xSuspendedTaskList;
list xDelayedTaskList1 = {.end_value = UINT32_MAX}, xDelayedTaskList2 = {.end_value = UINT32_MAX};
list *pxDelayedTaskList = &xDelayedTaskList1, *pxOverflowDelayedTaskList = &xDelayedTaskList2;
uint32_t xTickCount;

static void make_ready(task *woken)
{
    woken->state.container = &pxReadyTasksLists[woken->priority];
    woken->event.container = NULL;
    request_switch();
}

/* Called with the mask on, which it takes off. */
static void block_in(list *state)
{
    pxCurrentTCB->state.container = state;
    request_switch();
    unmask();
}

void vTaskSwitchContext(void)
{
    task *best = NULL;
    for (task *each = tasks; each < tasks + task_count; each++) {
        if (each->state.container == &pxReadyTasksLists[each->priority] &&
            (!best || each->priority > best->priority)) {
            best = each;
        }
    }
    assert(best);
    pxCurrentTCB = best;
}

uint32_t *choose(uint32_t *saved)
{
    mask();
    if (pxCurrentTCB) {
        pxCurrentTCB->saved = saved;
    }
    vTaskSwitchContext();
    unmask();
    return pxCurrentTCB->saved;
}

void SysTick_Handler(void)
{
    mask();
    xTickCount++;
    for (task *each = tasks; each < tasks + task_count; each++) {
        if (each->state.container == &xDelayedTaskList1 && each->state.value == xTickCount) {
            make_ready(each);
        }
    }
    unmask();
}

void xTaskCreate(void (*function)(void), const char *name, unsigned words, unsigned priority)
{
    task *added = &tasks[task_count++];
    *added = (task){.state = {.owner = added, .container = &pxReadyTasksLists[priority]},
                    .event = {.owner = added},
                    .priority = priority,
                    .stack = heap + heap_used};
    heap_used += words;
    added->saved = prepare_stack(heap + heap_used, function, vTaskDelete);
    strncpy(added->name, name, sizeof added->name - 1);
}

static void idle(void)
{
    for (;;) {
    }
}

void vTaskStartScheduler(void)
{
    /* So that the linker keeps them. */
    __asm__ volatile("" : : "r"(&xPendingReadyList), "r"(&pxDelayedTaskList));
    xTaskCreate(idle, "IDLE", 64, 0);
    start_tick(TICK_CYCLES);
    start_first_thread();
}

void vTaskDelay(unsigned ticks)
{
    mask();
    pxCurrentTCB->state.value = xTickCount + ticks;
    block_in(&xDelayedTaskList1);
}

void vTaskDelete(void)
{
    mask();
    block_in(NULL);
}

void xSemaphoreTake(queue *wanted)
{
    for (mask(); !wanted->count; mask()) {
        pxCurrentTCB->event.container = &wanted->receivers;
        block_in(&xSuspendedTaskList);
    }
    wanted->count--;
    wanted->holder = wanted->storage ? NULL : pxCurrentTCB;
    unmask();
}

void xSemaphoreGive(queue *given)
{
    mask();
    given->count++;
    given->holder = NULL;
    for (task *each = tasks; each < tasks + task_count; each++) {
        if (each->event.container == &given->receivers) {
            make_ready(each);
        }
    }
    unmask();
}
