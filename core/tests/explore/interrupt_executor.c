/* An interrupt executor loses neither its alarm to another that starts at the same moment, nor a
   task that becomes ready as its handler begins. */
#include "world.h"

enum { CASES = 2 };
enum { STARTED_TOGETHER, SPAWNED_TOGETHER };

enum { OTHER_LINE = 3 };

PAWL_INTERRUPT_EXECUTOR(other);

static volatile unsigned spawned, ran;

PAWL_TASK_POOL(worker, 2, {})
{
    if (CASE == STARTED_TOGETHER) {
        PAWL_AWAIT(pawl_sleep(pawl_us(5)));
    }
    ran++;
}
PAWL_END

static void handler(void)
{
    if (CASE == STARTED_TOGETHER) {
        pawl_executor_start(other, OTHER_LINE, 1);
    } else {
        pawl_spawn_on(urgent, worker, 1);
    }
    spawned++;
}

int main(void)
{
    if (CASE == STARTED_TOGETHER) {
        interrupt_at_any_moment(handler, 1);
        start_urgent_executor();
        pawl_irq_disable(DEVICE_LINE);
        if (spawned) {
            pawl_spawn_on(other, worker, 1);
            pawl_run();
        }
    } else {
        start_urgent_executor();
        interrupt_at_any_moment(handler, 1);
    }
    pawl_spawn_on(urgent, worker, 1);
    pawl_irq_disable(DEVICE_LINE);
    pawl_run();
    PAWL_ASSERT(ran == 1 + spawned);
}
