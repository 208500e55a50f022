/* The first thread is started by a task, inside pawl_run and with timers pending. */
#include "blocking.h"

static PAWL_THREAD(1024) late;

PAWL_INTERRUPT_EXECUTOR(urgent);

PAWL_TASK_POOL(sleeper, 4, {
    char mark;
    pawl_instant until;
})
{
    PAWL_AWAIT(pawl_sleep_until(self->until));
    PAWL_ASSERT(on_time(self->until));
    note(self->mark);
}
PAWL_END

/* Its timer is still unsorted as the scheduler takes over. */
PAWL_TASK(limited, {
    PAWL_BRANCHES(2) limit;
    pawl_instant until;
})
{
    static PAWL_SIGNAL(bool) never;
    PAWL_AWAIT(pawl_before(&self->limit, self->until, pawl_signal_wait(&never, NULL)));
    PAWL_ASSERT(on_time(self->until));
    note('l');
}
PAWL_END

static void nap(void *unused PAWL_UNUSED)
{
    note('t');
    PAWL_BLOCK(pawl_sleep(pawl_ms(10)));
    note('T');
}

PAWL_TASK(starter, { PAWL_BRANCHES(2) race; })
{
    PAWL_AWAIT(pawl_sleep(pawl_ms(6)));
    pawl_thread_start(&late, nap, NULL, 2);
    note('s');
    PAWL_AWAIT(pawl_within(&self->race, pawl_hours(1), pawl_thread_join(&late)));
    note('j');
}
PAWL_END

int main(void)
{
    pawl_executor_start(urgent, 0, 1);
    pawl_spawn(sleeper, 1, .mark = 'a', .until = in_ms(3));
    pawl_spawn(sleeper, 1, .mark = 'b', .until = in_ms(10));
    pawl_spawn_on(urgent, sleeper, 1, .mark = 'u', .until = in_ms(13));
    pawl_spawn(sleeper, 1, .mark = 'c', .until = in_ms(20));
    pawl_spawn(starter, 1);
    pawl_spawn(limited, 1, .until = in_ms(23));
    pawl_run();
    PAWL_ASSERT(noted("atsbuTjcl"));
    return 0;
}
