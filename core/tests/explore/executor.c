/* Wake against poll, sleep against wake, and spawn against finish: every woken task runs, once.
   Guards against check-then-sleep and double-enqueue. */
#include "world.h"

enum { CASES = 5 };
enum { WAKE_IDLE, WAKE_YIELDING, SPAWN_FROM_HANDLER, SPAWN_ON_URGENT, CALL_FROM_URGENT };

static PAWL_SIGNAL(bool) event;
static volatile unsigned spawned, ran;

PAWL_ASYNC(await_event, {})
{
    PAWL_AWAIT(pawl_yield());
    PAWL_AWAIT(pawl_signal_wait(&event, NULL));
}
PAWL_END

PAWL_ASYNC(do_nothing, {})
{
}
PAWL_END

PAWL_TASK(sleeper, {
    do_nothing_frame nothing;
    await_event_frame wait;
})
{
    PAWL_AWAIT(pawl_call(do_nothing, &self->nothing));
    PAWL_AWAIT(pawl_call(await_event, &self->wait));
    ran++;
}
PAWL_END

PAWL_TASK_POOL(yielder, 2, {})
{
    PAWL_AWAIT(pawl_yield());
    const uint32_t state = pawl_critical_enter();
    ran++;
    pawl_critical_exit(state);
}
PAWL_END

static void wake(void)
{
    pawl_signal_set(&event, true);
}

static void spawn(void)
{
    const bool started = CASE == SPAWN_ON_URGENT ? pawl_try_spawn_on(urgent, yielder, 1)
                                                 : pawl_try_spawn(yielder, 1);
    spawned += started;
}

int main(void)
{
    start_urgent_executor();
    unsigned by_main = 1;
    if (CASE == SPAWN_FROM_HANDLER || CASE == SPAWN_ON_URGENT) {
        interrupt_at_any_moment(spawn, 1);
        pawl_spawn(yielder, 1);
        by_main += pawl_try_spawn(yielder, 1);
        pawl_run();
        pawl_irq_disable(DEVICE_LINE);
    } else if (CASE == CALL_FROM_URGENT) {
        interrupt_at_any_moment(wake, 1);
        pawl_spawn_on(urgent, sleeper, 1);
    } else {
        pawl_spawn(sleeper, 1);
        for (; CASE == WAKE_YIELDING && by_main < 3; by_main++) {
            pawl_spawn(yielder, 1);
        }
        interrupt_at_any_moment(wake, 1);
    }
    pawl_run();
    PAWL_ASSERT(ran == by_main + spawned);
}
