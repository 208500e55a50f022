/* A handler may spawn at any moment. The task runs once, and never inside the handler. */
#include "support.h"

enum { FIRINGS = 100 };

static volatile unsigned fired, spawned_sum;
static volatile bool in_handler;
static unsigned finished_sum;

PAWL_TASK_POOL(job, 2, { unsigned number; })
{
    PAWL_ASSERT(!in_handler);
    PAWL_AWAIT(pawl_yield());
    finished_sum += self->number;
}
PAWL_END

static void spawn_job(void)
{
    in_handler = true;
    if (pawl_try_spawn(job, 2, .number = fired + 1)) {
        spawned_sum += fired + 1;
    }
    fired++;
    in_handler = false;
}

PAWL_TASK(rival, { unsigned spawned; })
{
    while (fired < FIRINGS) {
        self->spawned += pawl_try_spawn(job, 2, .number = 0);
        PAWL_AWAIT(pawl_sleep(pawl_us(50)));
    }
}
PAWL_END

int main(void)
{
    start_line(0, spawn_job, 1);
    pawl_irq_pend(0);
    PAWL_ASSERT(spawned_sum == 1 && finished_sum == 0);

    pawl_test_irq(0, FIRINGS - 1);
    pawl_spawn(rival, 1);
    pawl_run();
    PAWL_ASSERT(fired == FIRINGS && finished_sum == spawned_sum);
}
