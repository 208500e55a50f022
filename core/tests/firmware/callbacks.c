/* Callback timers: once, periodic, set again, stopped, and from handlers. */
#include "support.h"

PAWL_INTERRUPT_EXECUTOR(urgent);

static pawl_instant expected;

static void ring(pawl_callback *callback)
{
    PAWL_ASSERT(on_time(expected));
    note(*(const char *)callback->argument);
}

static void tick(pawl_callback *callback)
{
    static unsigned count;
    ring(callback);
    expected = pawl_after(expected, pawl_ms(3));
    if (++count == 3) {
        PAWL_ASSERT(pawl_callback_stop(callback));
    }
}

static pawl_callback once = {.function = ring, .argument = "o"};
static pawl_callback periodic = {.function = tick, .argument = "p"};
static pawl_callback preempting = {.function = ring, .argument = "u", .executor = &urgent};

static void postpone(void)
{
    expected = in_ms(4);
    pawl_callback_at(&once, expected);
}

PAWL_TASK(kicker, { unsigned kicks; })
{
    for (; self->kicks < 3; self->kicks++) {
        pawl_irq_pend(0);
        PAWL_AWAIT(pawl_sleep(pawl_ms(2)));
    }
    note('k');
}
PAWL_END

PAWL_TASK(stopper, {})
{
    pawl_callback_after(&once, pawl_ms(2));
    PAWL_AWAIT(pawl_sleep(pawl_ms(1)));
    pawl_work(pawl_ms(2)); /* It is due, but has not begun. */
    PAWL_ASSERT(pawl_callback_stop(&once) && !pawl_callback_stop(&once));

    expected = in_ms(1);
    pawl_callback_at(&preempting, expected);
    pawl_work(pawl_ms(3));
    note('s');
    PAWL_AWAIT(pawl_sleep(pawl_ms(5)));
}
PAWL_END

int main(void)
{
    start_line(0, postpone, 1);
    pawl_executor_start(urgent, 1, 2);

    pawl_spawn(kicker, 0);
    pawl_run();
    PAWL_ASSERT(noted("ko") && !pawl_callback_stop(&once));

    expected = in_ms(3);
    pawl_callback_every(&periodic, pawl_ms(3));
    pawl_run();
    PAWL_ASSERT(noted("ppp"));

    pawl_spawn(stopper, 0);
    pawl_run();
    PAWL_ASSERT(noted("us"));
}
