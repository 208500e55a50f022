/* A counter that is started and stopped from two contexts at once runs exactly while it is used. */
#include "world.h"

enum { CASES = 3, COUNTER_LINE = 3 };
enum { HOLDS, SLEEPS, CALLS };

PAWL_SOFT_COUNTER(counter, .bits = 16, .hertz = 1000, .count = 0xFFFE);

static pawl_clock millis;
static bool is_held, was_called;

static void hold(void)
{
    pawl_clock_acquire(&millis);
    is_held = true;
}

PAWL_TASK(sleeper, { pawl_instant end; })
{
    self->end = pawl_after(pawl_now(), pawl_ms(2));
    PAWL_AWAIT(pawl_clock_sleep(&millis, 2));
    PAWL_ASSERT(pawl_reached(self->end));
}
PAWL_END

static void note_call(pawl_clock_callback *callback __attribute__((unused)))
{
    was_called = true;
}

int main(void)
{
    static pawl_clock_callback timer = {.clock = &millis, .function = note_call};

    millis = pawl_soft_counter_attach(counter, COUNTER_LINE, 1);
    interrupt_at_any_moment(hold, 1);
    if (CASE == HOLDS) {
        pawl_clock_acquire(&millis);
        pawl_clock_release(&millis);
    } else if (CASE == SLEEPS) {
        pawl_spawn(sleeper, 1);
        pawl_run();
    } else {
        pawl_clock_callback_after(&timer, 2);
        PAWL_ASSERT(pawl_clock_callback_stop(&timer) != was_called);
    }
    pawl_irq_disable(DEVICE_LINE);
    PAWL_ASSERT(counter.counter.is_running == is_held);
    if (is_held) {
        pawl_clock_release(&millis);
    }
    PAWL_ASSERT(!counter.counter.is_running);
}
