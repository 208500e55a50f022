/* Alarm against re-arm: no sleep is lost or early, on either executor, whatever was abandoned
   before. Guards against alarm-slips-past, alarm-left-disarmed and never-timer-poisons-task. */
#include "world.h"

enum { CASES = 5 };
enum { ONE_EXECUTOR, TWO_EXECUTORS, AFTER_NEVER, WAKE_MEANWHILE, ABORTED };

static PAWL_SIGNAL(bool) event;

PAWL_TASK_POOL(sleeper, 2, {
    uint64_t us;
    unsigned times;
    pawl_instant end;
})
{
    for (; self->times; self->times--) {
        self->end = pawl_after(pawl_now(), pawl_us(self->us));
        PAWL_AWAIT(pawl_sleep_until(self->end));
        PAWL_ASSERT(pawl_reached(self->end));
    }
}
PAWL_END

PAWL_TASK(listener, { PAWL_BRANCHES(2) race; })
{
    PAWL_AWAIT(pawl_within(&self->race, pawl_us(CASE == AFTER_NEVER ? PAWL_NEVER_US : 7),
                           pawl_signal_wait(&event, NULL)));
    PAWL_AWAIT(pawl_sleep(pawl_us(5)));
}
PAWL_END

static void wake(void)
{
    pawl_signal_set(&event, true);
}

int main(void)
{
    start_urgent_executor();
    pawl_spawn_into(&victim, sleeper, 1, .us = 10, .times = CASE <= TWO_EXECUTORS ? 2 : 1);
    if (CASE == TWO_EXECUTORS) {
        pawl_spawn_on(urgent, sleeper, 1, .us = 7, .times = 2);
    } else if (CASE == AFTER_NEVER || CASE == WAKE_MEANWHILE) {
        pawl_spawn(listener, 1);
        interrupt_at_any_moment(wake, 1);
    } else {
        pawl_spawn(sleeper, 1, .us = 7, .times = 1);
    }
    if (CASE == ABORTED) {
        abort_at_any_moment();
    }
    pawl_run();
}
