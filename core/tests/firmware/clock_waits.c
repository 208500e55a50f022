/* A sleep on a clock is a wait like any other, and a callback is a timer beside it. */
#include "support.h"

PAWL_SOFT_COUNTER(crystal, .bits = 16, .hertz = 32768, .count = 0xFF00);
PAWL_SOFT_COUNTER(other, .bits = 24, .hertz = 1000000);
PAWL_INTERRUPT_EXECUTOR(urgent);

static pawl_clock rtc, millis, micros;
static PAWL_SIGNAL(bool) event;
static pawl_handle handle;

static bool is_unused(void)
{
    return !crystal.counter.is_running && !other.counter.is_running;
}

PAWL_TASK_POOL(sleeper, 5, {
    char mark;
    pawl_tick end;
})
{
    PAWL_AWAIT(pawl_clock_sleep_until(self->end));
    note(self->mark);
}
PAWL_END

static void sleepers_wake_by_deadline_and_then_arrival(void)
{
    pawl_clock_acquire(&rtc);
    const pawl_tick now = pawl_clock_now(&millis);
    pawl_spawn(sleeper, 1, .mark = 'e', .end = pawl_tick_after(pawl_clock_now(&rtc), 1000));
    for (const char *mark = "bcd"; *mark; mark++) {
        pawl_spawn(sleeper, 1, .mark = *mark, .end = pawl_tick_after(now, 20));
    }
    pawl_spawn(sleeper, 1, .mark = 'a', .end = now);
    pawl_run();
    pawl_clock_release(&rtc);
    PAWL_ASSERT(noted("abcde") && is_unused());
}

static void an_urgent_sleeper_preempts_work(void)
{
    pawl_clock_acquire(&millis);
    pawl_spawn_on(urgent, sleeper, 1, .mark = 'u',
                  .end = pawl_tick_after(pawl_clock_now(&millis), 5));
    pawl_clock_release(&millis); /* Its timer keeps the counter running. */
    pawl_work(pawl_ms(10));
    PAWL_ASSERT(noted("u") && is_unused());
}

static void set_event(pawl_clock_callback *callback __attribute__((unused)))
{
    PAWL_ASSERT(pawl_port_in_handler() && !pawl_port_masked());
    pawl_signal_set(&event, true);
}

static pawl_clock_callback trigger = {.clock = &micros, .function = set_event};

PAWL_ASYNC(nap, {})
{
    PAWL_AWAIT(pawl_clock_sleep(&millis, 30));
}
PAWL_END

PAWL_TASK(chooser, {
    PAWL_BRANCHES(3) race;
    nap_frame nap;
    pawl_clock_ticker ticker;
    pawl_instant end;
})
{
    self->end = in_ms(10);
    PAWL_AWAIT(
        pawl_select(&self->race, pawl_signal_wait(&event, NULL), pawl_clock_sleep(&millis, 10)));
    PAWL_ASSERT(pawl_timed_out(&self->race) && on_time(self->end) && is_unused());

    pawl_clock_callback_after(&trigger, 2000);
    PAWL_AWAIT(pawl_select(&self->race, pawl_signal_wait(&event, NULL),
                           pawl_clock_sleep(&millis, PAWL_NEVER_TICKS),
                           pawl_clock_sleep(&micros, 9000)));
    PAWL_ASSERT(!pawl_timed_out(&self->race) && is_unused());

    PAWL_AWAIT(pawl_within(&self->race, pawl_ms(5), pawl_call(nap, &self->nap)));
    PAWL_ASSERT(pawl_timed_out(&self->race) && is_unused());

    self->end = in_ms(30);
    PAWL_AWAIT(pawl_all(&self->race, pawl_call(nap, &self->nap), pawl_clock_sleep(&micros, 100)));
    PAWL_ASSERT(on_time(self->end) && is_unused());

    /* A tick that loses stays to be waited for. */
    pawl_clock_acquire(&rtc);
    self->end = in_ms(125);
    self->ticker = pawl_clock_ticker_with(&rtc, 4096, PAWL_SKIP);
    PAWL_AWAIT(pawl_within(&self->race, pawl_ms(5), pawl_clock_ticker_next(&self->ticker)));
    PAWL_ASSERT(pawl_timed_out(&self->race));
    PAWL_AWAIT(pawl_clock_ticker_next(&self->ticker));
    PAWL_ASSERT(on_time((pawl_instant){self->end.us - 31}));
    pawl_clock_release(&rtc);
}
PAWL_END

PAWL_TASK(victim, {})
{
    PAWL_AWAIT(pawl_clock_sleep(&millis, 5000));
    note('!');
}
PAWL_END

static void an_abort_leaves_no_timer(void)
{
    handle.executor = &urgent;
    pawl_spawn_into(&handle, victim, 1);
    PAWL_ASSERT(crystal.counter.is_running);
    pawl_abort(&handle);
    pawl_run();
    PAWL_ASSERT(noted("") && is_unused());
}

static void beat(pawl_clock_callback *callback)
{
    pawl_tick *due = callback->argument;
    PAWL_ASSERT(pawl_clock_now(&millis).count == due->count);
    note('b');
    *due = pawl_tick_after(*due, 10);
    pawl_clock_callback_at(callback, *due);
}

static void callbacks_repeat_and_are_replaced_and_stopped(void)
{
    static pawl_tick due;
    static pawl_clock_callback pulse = {.clock = &millis, .function = beat, .argument = &due};
    pawl_clock_callback_after(&pulse, 3);
    pawl_clock_acquire(&millis);
    due = pawl_tick_after(pawl_clock_now(&millis), 10);
    const uint32_t state = pawl_critical_enter();
    pawl_clock_callback_at(&pulse, due);
    PAWL_ASSERT(pawl_port_masked());
    pawl_critical_exit(state);
    pawl_clock_release(&millis);

    pawl_work(pawl_ms(35));
    PAWL_ASSERT(pawl_clock_callback_stop(&pulse) && !pawl_clock_callback_stop(&pulse));
    pawl_work(pawl_ms(20));
    PAWL_ASSERT(noted("bbb") && is_unused());
}

int main(void)
{
    pawl_executor_start(urgent, 0, 2);
    rtc = pawl_soft_counter_attach(crystal, 1, 5);
    micros = pawl_soft_counter_attach(other, 2, 4);
    millis = pawl_clock_at_rate(&rtc, 1000);

    sleepers_wake_by_deadline_and_then_arrival();
    an_urgent_sleeper_preempts_work();
    pawl_spawn(chooser, 1);
    pawl_run();
    an_abort_leaves_no_timer();
    callbacks_repeat_and_are_replaced_and_stopped();
}
