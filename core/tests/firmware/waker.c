/* A waker wakes all who wait, once each, even those that preempt it and wait again. */
#include "support.h"

static pawl_waker waker;
static volatile unsigned level;

PAWL_INTERRUPT_EXECUTOR(urgent);

PAWL_TASK_POOL(watcher, 3, {
    char mark;
    unsigned wanted;
})
{
    while (level < self->wanted) {
        PAWL_AWAIT(pawl_waker_wait(&waker, level >= self->wanted));
        note(self->mark);
    }
}
PAWL_END

PAWL_TASK(raiser, {})
{
    while (level < 2) {
        level++;
        pawl_waker_wake(&waker);
        note('.');
        PAWL_AWAIT(pawl_yield());
    }
    PAWL_AWAIT(pawl_waker_wait(&waker, level == 2));
}
PAWL_END

int main(void)
{
    pawl_executor_start(urgent, 0, 1);
    pawl_spawn(watcher, 1, .mark = 'a', .wanted = 1);
    pawl_spawn(watcher, 2, .mark = 'b', .wanted = 2);
    pawl_spawn_on(urgent, watcher, 0, .mark = 'U', .wanted = 2);
    pawl_spawn(raiser, 0);
    pawl_run();
    PAWL_ASSERT(noted("U.baU.b"));
}
