/* The timer queue treats an entry with a waker as linked, but drops an endless timer and leaves its
   waker in place. The task's next timer is therefore never linked, and never fires.

   https://github.com/embassy-rs/embassy/pull/4736
   https://github.com/embassy-rs/embassy/commit/a2aa93f81fb1626901db0d98a0ab4edd016b3883

   Finding: deadlock */
#include <pawl/pawl.h>
#include <pawl/test.h>

#define NEVER UINT32_MAX

enum { TICK_LINE = 0, BUTTON_LINE = 1, DELAY_TICKS = 2 };

typedef volatile struct timer {
    volatile struct timer *next;
    volatile bool *waker; /* Null unless the timer is linked. */
    uint32_t deadline;
} timer;

static timer *volatile timers;
static volatile uint32_t now;
static volatile bool task_woken;

static void sweep_timers(void)
{
    timer *volatile *link = &timers;
    while (*link) {
        timer *entry = *link;
        if (entry->deadline <= now) {
            *link = entry->next;
            *entry->waker = true;
            entry->waker = NULL;
        } else if (entry->deadline == NEVER) {
            *link = entry->next;
#ifndef BROKEN
            entry->waker = NULL;
#endif
        } else {
            link = &entry->next;
        }
    }
}

static void wake_task_at(uint32_t deadline)
{
    static timer task_timer;
    const uint32_t state = pawl_critical_enter();
    if (!task_timer.waker) {
        task_timer.waker = &task_woken;
        task_timer.next = timers;
        timers = &task_timer;
    }
    task_timer.deadline = deadline;
    sweep_timers();
    pawl_critical_exit(state);
}

static void tick_handler(void)
{
    now++;
    sweep_timers();
}

static void button_handler(void)
{
    task_woken = true;
}

static void sleep_until(const volatile bool *condition)
{
    while (!*condition) {
        const uint32_t state = pawl_critical_enter();
        if (!*condition) {
            pawl_wait_for_interrupt();
        }
        pawl_critical_exit(state);
    }
}

int main(void)
{
    pawl_irq_attach(TICK_LINE, tick_handler, 1);
    pawl_irq_enable(TICK_LINE);
    pawl_irq_attach(BUTTON_LINE, button_handler, 1);
    pawl_irq_enable(BUTTON_LINE);

    pawl_test_irq(BUTTON_LINE, 1);
    wake_task_at(NEVER);
    sleep_until(&task_woken);
    task_woken = false;

    pawl_test_irq(TICK_LINE, DELAY_TICKS);
    wake_task_at(DELAY_TICKS);
    sleep_until(&task_woken);
    PAWL_ASSERT(now == DELAY_TICKS);
    return 0;
}
