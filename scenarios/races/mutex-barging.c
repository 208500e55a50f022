/* Unlocking an async mutex only makes its waiter ready. A task that locks it again without yielding
   gets there first each time, and the waiter sits out the whole loop.

   https://github.com/ATOVproject/faderpunk/pull/651

   Finding: assert */
#include <pawl/pawl.h>
#include <pawl/test.h>

enum { REQUEST_LINE = 0, SWEEP_STEPS = 3 };

static volatile bool locked;

static volatile struct {
    bool ready;
    bool waiting;
    unsigned releases_awaited;
} urgent_task;

static void request_handler(void)
{
    urgent_task.ready = true;
}

/* The executor is cooperative: the urgent task runs only here. If it finds the mutex free, it is
   done with it within the poll. */
static void yield(void)
{
    if (urgent_task.ready) {
        urgent_task.ready = false;
        urgent_task.waiting = locked;
    }
}

static void unlock(void)
{
    locked = false;
    if (urgent_task.waiting) {
        urgent_task.releases_awaited++;
        urgent_task.ready = true;
    }
}

static void sweep(void)
{
    for (unsigned step = 0; step < SWEEP_STEPS; step++) {
        locked = true;
        yield(); /* It awaits a bus transfer. */
        unlock();
#ifndef BROKEN
        yield();
#endif
    }
}

int main(void)
{
    pawl_irq_attach(REQUEST_LINE, request_handler, 1);
    pawl_irq_enable(REQUEST_LINE);
    pawl_test_irq(REQUEST_LINE, 1);
    sweep();
    PAWL_ASSERT(urgent_task.releases_awaited <= 1);
    return 0;
}
