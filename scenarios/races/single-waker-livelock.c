/* A mutex has room for one waker, and wakes whichever waiter it evicts. Two waiters on an urgent
   executor evict each other without end, so the less urgent holder never gets to unlock.

   https://github.com/embassy-rs/embassy/issues/1204

   Finding: livelock */
#include <pawl/pawl.h>
#include <pawl/test.h>

enum { EXECUTOR_LINE = 0, REQUEST_LINE = 1, TASKS = 2, ALL_TASKS = (1 << TASKS) - 1 };

/* A task is a bit, and these are sets of tasks. */
static volatile unsigned ready, waiting, served;
static volatile bool locked;
static volatile bool all_served;

static void wake(unsigned tasks)
{
    if (tasks) {
        ready |= tasks;
        pawl_irq_pend(EXECUTOR_LINE);
    }
}

static void register_waiter(unsigned task)
{
#ifdef BROKEN
    wake(waiting & ~task);
    waiting = task;
#else
    waiting |= task;
#endif
}

static void unlock(void)
{
    const uint32_t state = pawl_critical_enter();
    locked = false;
    wake(waiting);
    waiting = 0;
    pawl_critical_exit(state);
}

static void poll_task(unsigned task)
{
    if (locked) {
        register_waiter(task);
        return;
    }
    locked = true;
    served |= task;
    all_served = served == ALL_TASKS;
    unlock();
}

static void executor_handler(void)
{
    for (unsigned task = 1; task & ALL_TASKS; task <<= 1) {
        if (ready & task) {
            ready &= ~task;
            poll_task(task);
        }
    }
}

static void request_handler(void)
{
    static unsigned requests;
    wake(1U << requests++);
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
    pawl_irq_attach(EXECUTOR_LINE, executor_handler, 1);
    pawl_irq_enable(EXECUTOR_LINE);
    pawl_irq_attach(REQUEST_LINE, request_handler, 1);
    pawl_irq_enable(REQUEST_LINE);
    locked = true;
    pawl_test_irq(REQUEST_LINE, TASKS);
    unlock();
    sleep_until(&all_served);
    return 0;
}
