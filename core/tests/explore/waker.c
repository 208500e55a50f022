/* No wake is lost, however wakes, waits and an abort interleave. Guards against
   check-then-register. */
#include "world.h"

enum { CASES = 3 };
enum { ONE_WAKER, TWO_WAKERS, WAITER_ABORTED };

static pawl_waker waker;
static volatile unsigned level;

static void raise_level(void)
{
    const uint32_t state = pawl_critical_enter();
    level++;
    pawl_critical_exit(state);
    pawl_waker_wake(&waker);
}

PAWL_TASK_POOL(watcher, 3, {})
{
    PAWL_AWAIT_UNTIL(&waker, level >= (CASE == TWO_WAKERS ? 2 : 1));
}
PAWL_END

PAWL_TASK(raiser, {})
{
    raise_level();
}
PAWL_END

int main(void)
{
    start_urgent_executor();
    pawl_spawn_into(&victim, watcher, 1);
    pawl_spawn(watcher, 1);
    pawl_spawn_on(urgent, watcher, 1);
    if (CASE != ONE_WAKER) {
        pawl_spawn(raiser, 0);
    }
    if (CASE == WAITER_ABORTED) {
        abort_at_any_moment();
    } else {
        interrupt_at_any_moment(raise_level, 1);
    }
    pawl_run();
}
