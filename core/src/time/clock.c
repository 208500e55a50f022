/* A clock keeps no state. Its timers are its counter's, or the executors' for the system clock. */
#include "../sched/branches.h"
#include "counter.h"
#include "rate.h"

#include <pawl/driver/wait.h>

const pawl_clock pawl_system_clock = {.ticks = PAWL_SYSTEM_HERTZ, .seconds = 1};

static pawl_counter *counter_of(const pawl_clock *clock)
{
    PAWL_REQUIRE(clock && clock->ticks && clock->seconds,
                 "this clock is not set up; attach its counter, or derive it, first");
    return clock->counter;
}

static uint32_t hertz_below(const pawl_clock *clock)
{
    return counter_of(clock) ? clock->counter->hertz : PAWL_SYSTEM_HERTZ;
}

static uint64_t cycles_of(const pawl_clock *clock, uint64_t count)
{
    return pawl_rate_cycles(clock, count, hertz_below(clock));
}

/* ---- Deriving ---- */

pawl_clock pawl_clock_at_rate(const pawl_clock *base, uint32_t hertz)
{
    PAWL_REQUIRE(hertz, "a clock needs a rate above 0");
    return (pawl_clock){counter_of(base), hertz, 1};
}

pawl_clock pawl_clock_scaled(const pawl_clock *base, uint32_t numerator, uint32_t denominator)
{
    PAWL_REQUIRE(numerator && denominator, "a clock needs a rate above 0");
    pawl_clock clock = {counter_of(base), base->ticks, base->seconds};
    if (!pawl_rate_multiply(&clock, numerator, denominator)) {
        pawl_fail(PAWL_FAULT_MISUSE, "a clock's rate must be a fraction of 32-bit numbers", NULL,
                  NULL);
    }
    return clock;
}

pawl_clock pawl_clock_shifted(const pawl_clock *base, unsigned bits)
{
    PAWL_REQUIRE(bits < 32, "a clock is shifted by at most 31 bits");
    return pawl_clock_scaled(base, 1, UINT32_C(1) << bits);
}

/* ---- Time ---- */

static void require_acquired(const pawl_counter *counter)
{
    PAWL_REQUIRE(!counter || !counter->driver->run || counter->users,
                 "this clock stands still while unused; see pawl_clock_acquire");
}

void pawl_clock_acquire(const pawl_clock *clock)
{
    if (counter_of(clock)) {
        const uint32_t state = pawl_critical_enter();
        pawl_counter_acquire(clock->counter);
        pawl_critical_exit(state);
    }
}

void pawl_clock_release(const pawl_clock *clock)
{
    if (counter_of(clock)) {
        const uint32_t state = pawl_critical_enter();
        PAWL_REQUIRE(clock->counter->users, "this clock is released more often than acquired");
        pawl_counter_release(clock->counter, state);
        pawl_critical_exit(state);
    }
}

static uint64_t cycles_now(pawl_counter *counter)
{
    if (!counter) {
        return pawl_now().us;
    }
    const uint32_t state = pawl_critical_enter();
    require_acquired(counter);
    const uint64_t cycles = counter->is_running ? pawl_counter_read(counter) : counter->ticks;
    pawl_critical_exit(state);
    return cycles;
}

pawl_tick pawl_clock_now(const pawl_clock *clock)
{
    const uint64_t cycles = cycles_now(counter_of(clock));
    return (pawl_tick){clock, pawl_rate_ticks(clock, cycles, hertz_below(clock), false)};
}

uint64_t pawl_clock_ticks_in(const pawl_clock *clock, pawl_duration duration)
{
    counter_of(clock);
    return pawl_rate_ticks(clock, duration.us, PAWL_SYSTEM_HERTZ, true);
}

pawl_duration pawl_clock_duration_of(const pawl_clock *clock, uint64_t count)
{
    counter_of(clock);
    return pawl_us(pawl_rate_cycles(clock, count, PAWL_SYSTEM_HERTZ));
}

/* ---- Timers ---- */

typedef enum { FROM_ZERO, FROM_NOW } origin;

/* The counter may be about to tick, so one more cycle must pass. */
static uint64_t deadline_after(uint64_t now, uint64_t cycles)
{
    return pawl_after((pawl_instant){now + (cycles != 0)}, pawl_us(cycles)).us;
}

static void set(pawl_counter *counter, pawl_waiter *timer, uint64_t cycles, origin from,
                uint32_t state)
{
    if (from == FROM_ZERO) {
        require_acquired(counter);
    }
    pawl_counter_acquire(counter);
    pawl_critical_gap(state);
    const uint64_t now = pawl_counter_read(counter);
    pawl_critical_gap(state);
    const uint64_t deadline = from == FROM_NOW ? deadline_after(now, cycles) : cycles;
    if (timer->executor && pawl_is_raced(timer)) {
        pawl_group_note_sleep(timer, deadline <= now);
        pawl_critical_gap(state);
    }
    pawl_counter_set(counter, timer, deadline, state);
    if (timer->executor) {
        /* Not as sleeping, since reports would take its deadline for microseconds. */
        pawl_waiter_note(timer, PAWL_TASK_WAITING);
    }
    pawl_counter_release(counter, state);
}

/* Like any sleep it opens gaps in the mask, even as a branch of a select. */
static void begin_unmasked(const pawl_waiter *waiter)
{
    pawl_require_may_wait(waiter);
    pawl_port_unmask();
}

static void fall_asleep(pawl_waiter *waiter, const pawl_clock *clock, uint64_t count, origin from)
{
    begin_unmasked(waiter);
    const uint64_t cycles = cycles_of(clock, count);
    if (clock->counter) {
        pawl_port_mask();
        set(clock->counter, waiter, cycles, from, 0);
    } else if (from == FROM_NOW) {
        pawl_sleep_start(waiter, pawl_us(cycles));
    } else {
        pawl_sleep_until_start(waiter, (pawl_instant){cycles});
    }
}

void pawl_clock_sleep_start(pawl_waiter *waiter, const pawl_clock *clock, uint64_t count)
{
    fall_asleep(waiter, clock, count, FROM_NOW);
}

void pawl_clock_sleep_until_start(pawl_waiter *waiter, pawl_tick tick)
{
    fall_asleep(waiter, tick.clock, tick.count, FROM_ZERO);
}

pawl_clock_ticker pawl_clock_ticker_with(const pawl_clock *clock, uint64_t period,
                                         pawl_missed_ticks policy)
{
    PAWL_REQUIRE(period, "a ticker needs a period");
    return (pawl_clock_ticker){
        clock, {.last = {pawl_clock_now(clock).count}, .period = {period}, .policy = policy}};
}

void pawl_clock_ticker_next_start(pawl_waiter *waiter, pawl_clock_ticker *ticker)
{
    begin_unmasked(waiter);
    const pawl_instant now = {pawl_clock_now(ticker->clock).count};
    pawl_ticker_take(waiter, &ticker->in_ticks, now);
    fall_asleep(waiter, ticker->clock, ticker->in_ticks.last.us, FROM_ZERO);
}

static pawl_counter *counter_for(const pawl_clock_callback *callback)
{
    PAWL_REQUIRE(callback->clock && callback->function,
                 "a clock's callback needs a clock and a function");
    PAWL_REQUIRE(counter_of(callback->clock),
                 "the system clock calls nothing from its handler; see pawl_callback");
    pawl_require_lasting(callback);
    return callback->clock->counter;
}

static void set_callback(pawl_clock_callback *callback, uint64_t count, origin from)
{
    pawl_counter *counter = counter_for(callback);
    const uint64_t cycles = cycles_of(callback->clock, count);
    const uint32_t state = pawl_critical_enter();
    set(counter, &callback->timer, cycles, from, state);
    pawl_critical_exit(state);
}

void pawl_clock_callback_after(pawl_clock_callback *callback, uint64_t count)
{
    set_callback(callback, count, FROM_NOW);
}

void pawl_clock_callback_at(pawl_clock_callback *callback, pawl_tick tick)
{
    PAWL_REQUIRE(tick.clock == callback->clock, "this tick is not of the callback's clock");
    set_callback(callback, tick.count, FROM_ZERO);
}

bool pawl_clock_callback_stop(pawl_clock_callback *callback)
{
    pawl_counter *counter = counter_for(callback);
    const uint32_t state = pawl_critical_enter();
    bool was_set = callback->timer.is_asleep;
    if (was_set) {
        pawl_counter_acquire(counter);
        was_set = pawl_counter_unset(counter, &callback->timer, state);
        pawl_counter_release(counter, state);
    }
    pawl_critical_exit(state);
    return was_set;
}
