/* The most urgent ready task runs first, and equals take turns. */
#include "support.h"

PAWL_TASK_POOL(runner, 6, {
    char mark;
    unsigned yields;
})
{
    note(self->mark);
    while (self->yields--) {
        PAWL_AWAIT(pawl_yield());
        note(self->mark);
    }
}
PAWL_END

static bool sleeper_woke;

PAWL_TASK(sleeper, {})
{
    PAWL_AWAIT(pawl_sleep(pawl_ms(1)));
    sleeper_woke = true;
}
PAWL_END

PAWL_TASK(hog, {})
{
    while (!sleeper_woke) {
        pawl_work(pawl_us(100));
        PAWL_AWAIT(pawl_yield());
    }
}
PAWL_END

static void by_priority_then_arrival(void)
{
    pawl_spawn(runner, 0, .mark = 'f');
    pawl_spawn(runner, 5, .mark = 'b');
    pawl_spawn(runner, 1, .mark = 'd');
    pawl_spawn(runner, PAWL_PRIORITY_MAX, .mark = 'a');
    pawl_spawn(runner, 5, .mark = 'c');
    pawl_spawn(runner, 1, .mark = 'e');
    pawl_run();
    PAWL_ASSERT(noted("abcdef"));
}

static void yield_takes_turns_among_equals_only(void)
{
    pawl_spawn(runner, 0, .mark = 'z');
    pawl_spawn(runner, 1, .mark = 'a', .yields = 2);
    pawl_spawn(runner, 1, .mark = 'b', .yields = 1);
    pawl_spawn(runner, 1, .mark = 'c', .yields = 2);
    pawl_spawn(runner, 2, .mark = 'U', .yields = 2);
    pawl_run();
    PAWL_ASSERT(noted("UUUabcabcacz"));
}

static void timers_expire_though_the_executor_never_idles(void)
{
    const pawl_instant deadline = in_ms(1);
    pawl_spawn(sleeper, 1);
    pawl_spawn(hog, 1);
    pawl_run();
    PAWL_ASSERT(on_time(deadline));
}

int main(void)
{
    by_priority_then_arrival();
    yield_takes_turns_among_equals_only();
    timers_expire_though_the_executor_never_idles();
}
