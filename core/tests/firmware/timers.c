/* Sleepers wake in deadline order, never early, and no deadline is lost. */
#include "support.h"

PAWL_TASK_POOL(sleeper, 5, {
    char mark;
    pawl_instant deadline;
})
{
    PAWL_AWAIT(pawl_sleep_until(self->deadline));
    PAWL_ASSERT(pawl_reached(self->deadline));
    note(self->mark);
}
PAWL_END

PAWL_TASK(napper, {
    pawl_duration length;
    pawl_instant deadline;
})
{
    self->deadline = pawl_after(pawl_now(), self->length);
    PAWL_AWAIT(pawl_sleep(self->length));
    PAWL_ASSERT(on_time(self->deadline));
}
PAWL_END

PAWL_TASK(bystander, {})
{
    note('-');
}
PAWL_END

static void short_and_long_sleeps(void)
{
    static const uint32_t lengths_us[] = {0, 1, 2, 3, 7, 999, 1000, 65536, 1000001};
    for (size_t i = 0; i < COUNT_OF(lengths_us); i++) {
        pawl_spawn(napper, 1, .length = pawl_us(lengths_us[i]));
        pawl_run();
    }
}

static void an_earlier_deadline_moves_the_alarm(void)
{
    pawl_spawn(sleeper, 1, .mark = 'c', .deadline = in_ms(30));
    pawl_spawn(sleeper, 1, .mark = 'b', .deadline = in_ms(20));
    pawl_spawn(sleeper, 1, .mark = 'a', .deadline = in_ms(10));
    pawl_spawn(napper, 1, .length = pawl_ms(5));
    pawl_run();
    PAWL_ASSERT(noted("abc"));
}

static void equal_deadlines_keep_their_order(void)
{
    const pawl_instant deadline = in_ms(5);
    for (const char *mark = "abcde"; *mark; mark++) {
        pawl_spawn(sleeper, 1, .mark = *mark, .deadline = deadline);
    }
    pawl_run();
    PAWL_ASSERT(noted("abcde") && on_time(deadline));
}

static void a_past_deadline_suspends_and_wakes_at_once(void)
{
    const pawl_instant start = pawl_now();
    pawl_spawn(sleeper, 1, .mark = 'a', .deadline = {0});
    pawl_spawn(bystander, 1);
    pawl_run();
    PAWL_ASSERT(noted("-a") && on_time(start));
}

int main(void)
{
    short_and_long_sleeps();
    an_earlier_deadline_moves_the_alarm();
    equal_deadlines_keep_their_order();
    a_past_deadline_suspends_and_wakes_at_once();
}
