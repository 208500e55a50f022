/* Counters run only while used and bound the depth of sleep, and a slow wake-up is made up for. */
#include "support.h"

enum { LIGHT, DEEP = 2, WAKE_UP_US = 600 };

PAWL_SOFT_COUNTER(fast, .bits = 16, .hertz = 1000000, .depth = LIGHT, .latency = {WAKE_UP_US});
PAWL_SOFT_COUNTER(slow, .bits = 24, .hertz = 32768, .depth = DEEP);

static pawl_clock micros, rtc;

static void do_nothing(pawl_clock_callback *callback __attribute__((unused)))
{
}

static void the_lightest_running_counter_bounds_the_depth(void)
{
    static pawl_clock_callback timer = {.clock = &rtc, .function = do_nothing};
    PAWL_ASSERT(pawl_idle_depth() == PAWL_ANY_DEPTH);
    pawl_clock_callback_after(&timer, 330);
    PAWL_ASSERT(pawl_idle_depth() == DEEP);
    pawl_clock_acquire(&micros);
    pawl_clock_acquire(&micros);
    pawl_clock_release(&micros);
    PAWL_ASSERT(pawl_idle_depth() == LIGHT);
    pawl_clock_release(&micros);
    PAWL_ASSERT(pawl_idle_depth() == DEEP);
    pawl_work(pawl_ms(11));
    PAWL_ASSERT(pawl_idle_depth() == PAWL_ANY_DEPTH);
}

PAWL_TASK(napper, {})
{
    PAWL_AWAIT(pawl_clock_sleep(&rtc, 330));
    PAWL_ASSERT(pawl_test_sleep_depth() == DEEP);
    pawl_clock_acquire(&micros);
    PAWL_AWAIT(pawl_clock_sleep(&rtc, 330));
    pawl_clock_release(&micros);
    PAWL_ASSERT(pawl_test_sleep_depth() == LIGHT);
    PAWL_AWAIT(pawl_sleep(pawl_ms(10)));
    PAWL_ASSERT(pawl_test_sleep_depth() == PAWL_ANY_DEPTH);
}
PAWL_END

static void time_stands_still_while_unused(void)
{
    pawl_clock_acquire(&rtc);
    const pawl_tick before = pawl_clock_now(&rtc);
    pawl_clock_release(&rtc);
    pawl_work(pawl_seconds(1));
    pawl_clock_acquire(&rtc);
    const pawl_tick after = pawl_clock_now(&rtc);
    pawl_clock_release(&rtc);
    PAWL_ASSERT(after.count >= before.count && pawl_ticks_between(before, after) < 10);
}

static uint64_t late_us;

PAWL_TASK(sleeper, {
    uint64_t us;
    pawl_tick end;
})
{
    pawl_clock_acquire(&micros);
    self->end = pawl_tick_after(pawl_clock_now(&micros), self->us);
    PAWL_AWAIT(pawl_clock_sleep_until(self->end));
    PAWL_ASSERT(pawl_clock_now(&micros).count >= self->end.count);
    late_us = pawl_ticks_between(self->end, pawl_clock_now(&micros));
    pawl_clock_release(&micros);
}
PAWL_END

PAWL_TASK(hog, {})
{
    const uint32_t state = pawl_critical_enter();
    pawl_work(pawl_ms(9));
    pawl_critical_exit(state);
}
PAWL_END

static uint64_t lateness_us(uint64_t us)
{
    pawl_spawn(sleeper, 2, .us = us);
    pawl_run();
    return late_us;
}

/* The first interrupt is held off, which makes the overhead seem far greater than it is. */
static void overhead_is_learnt_and_never_makes_a_wake_early(void)
{
    pawl_spawn(hog, 1);
    PAWL_ASSERT(lateness_us(5000) > 3000 && fast.counter.overhead > 3000);
    for (uint64_t us = 10000; us < 100000; us *= 2) {
        PAWL_ASSERT(lateness_us(us) < WAKE_UP_US / 4);
    }
    PAWL_ASSERT(fast.counter.overhead - WAKE_UP_US < 100);
    PAWL_ASSERT(lateness_us(WAKE_UP_US / 2) >= WAKE_UP_US);
    lateness_us(0);
    PAWL_ASSERT(lateness_us(2000) < WAKE_UP_US / 4);
}

int main(void)
{
    micros = pawl_soft_counter_attach(fast, 0, 5);
    rtc = pawl_soft_counter_attach(slow, 1, 5);
    the_lightest_running_counter_bounds_the_depth();
    pawl_spawn(napper, 1);
    pawl_run();
    time_stands_still_while_unused();
    overhead_is_learnt_and_never_makes_a_wake_early();
}
