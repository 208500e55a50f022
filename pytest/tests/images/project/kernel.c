#include "kernel.h"

#include "port.h"

#include <stdbool.h>

enum { THREADS_MAX = 6 };

typedef struct {
    uint32_t *saved;
    unsigned priority, ticks_left;
    semaphore *awaited;
} thread;

static thread threads[THREADS_MAX];
static unsigned thread_count;
static thread *current;
static bool slice_is_over;

static bool is_ready(const thread *each)
{
    return !each->ticks_left && !(each->awaited && !each->awaited->count);
}

uint32_t *choose(uint32_t *saved)
{
    mask();
    thread *next = current ?: threads;
    if (current) {
        current->saved = saved;
    }
    thread *best = NULL;
    for (unsigned i = 0; i < thread_count; i++) {
        if (i || slice_is_over) {
            next = next + 1 == threads + thread_count ? threads : next + 1;
        }
        best = is_ready(next) && (!best || next->priority > best->priority) ? next : best;
    }
    assert(best);
    slice_is_over = false;
    current = best;
    unmask();
    return best->saved;
}

void SysTick_Handler(void)
{
    for (thread *each = threads; each < threads + thread_count; each++) {
        each->ticks_left -= each->ticks_left > 0;
    }
    slice_is_over = true;
    request_switch();
}

void sleep_ticks(unsigned count)
{
    mask();
    current->ticks_left = count;
    request_switch();
    unmask();
}

void take(semaphore *wanted)
{
    mask();
    while (!wanted->count) {
        current->awaited = wanted;
        request_switch();
        unmask();
        mask();
    }
    current->awaited = NULL;
    wanted->count--;
    unmask();
}

void give(semaphore *given)
{
    mask();
    given->count++;
    request_switch();
    unmask();
}

static void end_thread(void)
{
    static semaphore never;
    take(&never);
}

void spawn(void (*function)(void), unsigned priority, uint32_t *stack_top)
{
    threads[thread_count++] =
        (thread){prepare_stack(stack_top, function, end_thread), priority, 0, NULL};
}

/* It runs first, so that no tick comes before there is a thread. */
static void idle(void)
{
    mask();
    current->priority = 0;
    start_tick(TICK_CYCLES);
    request_switch();
    unmask();
    for (;;) {
        __asm__ volatile("wfi");
    }
}

void run_threads(void)
{
    SPAWN(idle, UINT32_MAX, 64);
    start_first_thread();
}
