/* Counters of each width keep time through their wraps, as do the clocks derived from them. */
#include "support.h"

PAWL_SOFT_COUNTER(narrow, .bits = 16, .hertz = 32768, .count = 0xFFF0, .always_interrupts = true);
PAWL_SOFT_COUNTER(middle, .bits = 24, .hertz = 1000000, .count = 0xFFFFF0, .always_runs = true);
PAWL_SOFT_COUNTER(wide, .bits = 32, .hertz = 500000000, .count = 0xFFFFFFF0,
                  .always_interrupts = true);

static pawl_clock rtc, micros, cycles, millis, seconds, slow, system_millis;

/* It starts at any phase of a tick, and is judged by the system clock. */
PAWL_TASK(napper, {
    const pawl_clock *clock;
    uint64_t count;
    pawl_tick start;
    pawl_instant end;
})
{
    pawl_clock_acquire(self->clock);
    PAWL_AWAIT(pawl_sleep(pawl_us(pawl_test_choose(1000))));
    self->start = pawl_clock_now(self->clock);
    self->end = pawl_after(pawl_now(), pawl_clock_duration_of(self->clock, self->count));
    PAWL_AWAIT(pawl_clock_sleep(self->clock, self->count));
    PAWL_ASSERT(on_time(self->end));
    PAWL_ASSERT(pawl_ticks_between(self->start, pawl_clock_now(self->clock)) >= self->count);
    pawl_clock_release(self->clock);
}
PAWL_END

static void sleeps_end_on_time(const pawl_clock *clock)
{
    static const uint32_t lengths_us[] = {0, 1, 31, 1000, 999999, 2000000, 18000000};
    for (size_t i = 0; i < COUNT_OF(lengths_us); i++) {
        pawl_spawn(napper, 1, .clock = clock,
                   .count = pawl_clock_ticks_in(clock, pawl_us(lengths_us[i])));
        pawl_run();
    }
}

/* No timer is pending on the clock, so only its extension keeps it right. */
PAWL_TASK(idler, {
    const pawl_clock *clock;
    pawl_tick start;
    pawl_instant began;
})
{
    pawl_clock_acquire(self->clock);
    self->start = pawl_clock_now(self->clock);
    self->began = pawl_now();
    PAWL_AWAIT(pawl_sleep(pawl_seconds(20)));
    {
        const uint64_t count = pawl_ticks_between(self->start, pawl_clock_now(self->clock));
        const uint64_t measured_us = pawl_clock_duration_of(self->clock, count).us;
        PAWL_ASSERT(measured_us >= 19999900 && measured_us <= pawl_elapsed(self->began).us + 1000);
    }
    pawl_clock_release(self->clock);
}
PAWL_END

/* A period of 7 ms is no whole number of the counter's cycles. */
PAWL_TASK(metronome, {
    pawl_clock_ticker ticker;
    pawl_tick start;
    pawl_instant began;
    unsigned beats;
})
{
    pawl_clock_acquire(&millis);
    self->start = pawl_tick_after(pawl_clock_now(&millis), 2);
    PAWL_AWAIT(pawl_clock_sleep_until(self->start));
    self->began = pawl_now();
    self->ticker = pawl_clock_ticker_with(&millis, 7, PAWL_CATCH_UP);
    for (self->beats = 1; self->beats <= 300; self->beats++) {
        PAWL_AWAIT(pawl_clock_ticker_next(&self->ticker));
        PAWL_ASSERT(pawl_ticks_between(self->start, pawl_clock_now(&millis)) == 7 * self->beats);
    }
    PAWL_ASSERT(pawl_elapsed(self->began).us - 2099800 < 400);
    pawl_clock_release(&millis);
}
PAWL_END

static void a_loop_may_poll_a_clock(void)
{
    pawl_clock_acquire(&rtc);
    const pawl_instant soonest = pawl_after(pawl_now(), pawl_clock_duration_of(&rtc, 19));
    const pawl_tick start = pawl_clock_now(&rtc);
    while (pawl_ticks_between(start, pawl_clock_now(&rtc)) < 20) {
    }
    PAWL_ASSERT(on_time(soonest));
    pawl_clock_release(&rtc);
}

static void conversions_round_up_and_saturate(void)
{
    PAWL_ASSERT(pawl_clock_ticks_in(&millis, pawl_ms(1)) == 1);
    PAWL_ASSERT(pawl_clock_ticks_in(&rtc, pawl_ms(1)) == 33);
    PAWL_ASSERT(pawl_clock_ticks_in(&slow, pawl_seconds(1)) == 1024);
    PAWL_ASSERT(pawl_clock_duration_of(&rtc, 1).us == 31);
    PAWL_ASSERT(pawl_clock_duration_of(&seconds, 3).us == 3000000);
    PAWL_ASSERT(pawl_clock_ticks_in(&seconds, pawl_us(PAWL_NEVER_US)) == PAWL_NEVER_TICKS);
    PAWL_ASSERT(pawl_clock_duration_of(&cycles, PAWL_NEVER_TICKS).us == PAWL_NEVER_US);
    PAWL_ASSERT(pawl_tick_after((pawl_tick){&rtc, 2}, UINT64_MAX - 1).count == PAWL_NEVER_TICKS);
}

int main(void)
{
    rtc = pawl_soft_counter_attach(narrow, 0, 5);
    micros = pawl_soft_counter_attach(middle, 1, 5);
    cycles = pawl_soft_counter_attach(wide, 2, 5);
    millis = pawl_clock_at_rate(&rtc, 1000);
    seconds = pawl_clock_scaled(&millis, 1, 1000);
    slow = pawl_clock_shifted(&rtc, 5);
    system_millis = pawl_clock_at_rate(&pawl_system_clock, 1000);

    const pawl_clock *const clocks[] = {&rtc, &micros, &cycles, &millis, &seconds, &system_millis};
    for (size_t i = 0; i < COUNT_OF(clocks); i++) {
        sleeps_end_on_time(clocks[i]);
    }
    for (size_t i = 0; i < 3; i++) {
        pawl_spawn(idler, 1, .clock = clocks[i]);
        pawl_run();
    }
    pawl_spawn(metronome, 1);
    pawl_run();
    a_loop_may_poll_a_clock();
    conversions_round_up_and_saturate();
}
