/* Tasks on interrupt executors preempt by level, and share primitives and the alarm with the
   rest. */
#include "support.h"

PAWL_INTERRUPT_EXECUTOR(middle);
PAWL_INTERRUPT_EXECUTOR(high);

static PAWL_SIGNAL(char) relay;
static PAWL_CHANNEL(char, 1) letters;

PAWL_TASK_POOL(marker, 3, { char mark; })
{
    note(self->mark);
}
PAWL_END

PAWL_TASK(spawner, {})
{
    note('(');
    pawl_spawn(marker, PAWL_PRIORITY_MAX, .mark = 'l');
    pawl_spawn_on(middle, marker, PAWL_PRIORITY_MAX, .mark = 'm');
    pawl_spawn_on(high, marker, 0, .mark = 'h');
    note(')');
}
PAWL_END

static void only_a_higher_executor_preempts(void)
{
    pawl_spawn_on(middle, spawner, 0);
    PAWL_ASSERT(noted("(h)m"));
    pawl_run();
    PAWL_ASSERT(noted("l"));
}

PAWL_TASK(listener, { char heard; })
{
    PAWL_AWAIT(pawl_signal_wait(&relay, &self->heard));
    note(self->heard);
}
PAWL_END

PAWL_TASK(teller, {})
{
    note('(');
    pawl_signal_set(&relay, 'x');
    note(')');
}
PAWL_END

static void a_wake_preempts_at_once(void)
{
    pawl_spawn_on(high, listener, 0);
    pawl_spawn(teller, PAWL_PRIORITY_MAX);
    pawl_run();
    PAWL_ASSERT(noted("(x)"));
}

PAWL_TASK_POOL(sender, 3, { char letter; })
{
    PAWL_AWAIT(pawl_channel_send(&letters, self->letter));
}
PAWL_END

PAWL_TASK(receiver, {
    char letter;
    unsigned count;
})
{
    pawl_spawn_on(middle, sender, 0, .letter = 'm');
    pawl_spawn_on(high, sender, 0, .letter = 'h');
    for (; self->count < 4; self->count++) {
        PAWL_AWAIT(pawl_channel_receive(&letters, &self->letter));
        note(self->letter);
    }
}
PAWL_END

static void the_executor_outranks_the_priority_among_waiters(void)
{
    PAWL_ASSERT(pawl_channel_try_send(&letters, '.'));
    pawl_spawn(sender, PAWL_PRIORITY_MAX, .letter = 'l');
    pawl_spawn(receiver, 0);
    pawl_run();
    PAWL_ASSERT(noted(".hml"));
}

PAWL_TASK_POOL(worker, 4, {
    pawl_instant start;
    uint64_t work_ms;
    char mark;
})
{
    PAWL_AWAIT(pawl_sleep_until(self->start));
    PAWL_ASSERT(on_time(self->start));
    note(self->mark);
    pawl_work(pawl_ms(self->work_ms));
    note(self->mark);
}
PAWL_END

static void timers_preempt_work(void)
{
    const pawl_instant end = in_ms(2 + 10 + 6 + 2 + 1);
    pawl_spawn(worker, 0, .start = in_ms(2), .work_ms = 10, .mark = 'l');
    pawl_spawn_on(middle, worker, 0, .start = in_ms(4), .work_ms = 6, .mark = 'm');
    pawl_spawn_on(high, worker, 0, .start = in_ms(6), .work_ms = 2, .mark = 'h');
    pawl_spawn_on(high, worker, 0, .start = in_ms(16), .work_ms = 1, .mark = 'i');
    pawl_run();
    PAWL_ASSERT(noted("lmhhmiil"));
    PAWL_ASSERT(on_time(end));
}

PAWL_TASK(sleeper, {})
{
    PAWL_AWAIT(pawl_sleep(pawl_ms(3)));
    note('s');
}
PAWL_END

static void run_waits_for_tasks_of_every_executor(void)
{
    pawl_spawn_on(high, sleeper, 0);
    pawl_run();
    PAWL_ASSERT(noted("s"));
}

int main(void)
{
    pawl_executor_start(middle, 0, 2);
    pawl_executor_start(high, 1, 5);
    only_a_higher_executor_preempts();
    a_wake_preempts_at_once();
    the_executor_outranks_the_priority_among_waiters();
    timers_preempt_work();
    run_waits_for_tasks_of_every_executor();
}
