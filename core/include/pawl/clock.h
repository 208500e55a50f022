/* Clocks beside the system clock. A clock is a counter, or the system clock, seen at some rate:

       static pawl_clock rtc, millis;

       rtc = pawl_counter_attach(&crystal);
       millis = pawl_clock_at_rate(&rtc, 1000);
       PAWL_AWAIT(pawl_clock_sleep(&millis, 250));

   A counter that can stop runs only while one of its clocks is acquired or has a timer pending. In
   between its time stands still, so a pawl_tick may be read or waited for only while it is
   acquired. All but the awaitables are safe in handlers. */
#pragma once

#include <pawl/ticker.h>

PAWL_BEGIN_DECLS

/* The count at which arithmetic saturates. No clock reaches it. */
#define PAWL_NEVER_TICKS UINT64_MAX

/* It ticks `ticks` times in `seconds`. Keep it in static storage. */
typedef struct {
    struct pawl_counter *counter; /* Null for the system clock. */
    uint32_t ticks;
    uint32_t seconds;
} pawl_clock;

/* An instant on one clock. */
typedef struct {
    const pawl_clock *clock;
    uint64_t count;
} pawl_tick;

/* That of pawl_now, to derive others from. */
extern const pawl_clock pawl_system_clock;

/* ---- Deriving. Each reading is worked out from the counter's whole count, so none drifts. ---- */

pawl_clock pawl_clock_at_rate(const pawl_clock *base, uint32_t hertz);

/* The base's rate times a fraction. In lowest terms, both parts of that must fit 32 bits. */
pawl_clock pawl_clock_scaled(const pawl_clock *base, uint32_t numerator, uint32_t denominator);

/* The base's count, shifted right by up to 31 bits. */
pawl_clock pawl_clock_shifted(const pawl_clock *base, unsigned bits);

/* ---- Time ---- */

/* These nest, and count for all clocks of one counter together. */
void pawl_clock_acquire(const pawl_clock *clock);
void pawl_clock_release(const pawl_clock *clock);

/* It never goes back. */
pawl_tick pawl_clock_now(const pawl_clock *clock);

static inline pawl_tick pawl_tick_after(pawl_tick start, uint64_t count)
{
    return (pawl_tick){start.clock, pawl_after((pawl_instant){start.count}, pawl_us(count)).us};
}

/* Zero if `end` is before `start`. */
static inline uint64_t pawl_ticks_between(pawl_tick start, pawl_tick end)
{
    PAWL_REQUIRE(start.clock == end.clock, "these ticks are of different clocks");
    return end.count > start.count ? end.count - start.count : 0;
}

/* Both round up, so that a sleep is never short. */
uint64_t pawl_clock_ticks_in(const pawl_clock *clock, pawl_duration duration);
pawl_duration pawl_clock_duration_of(const pawl_clock *clock, uint64_t count);

/* ---- Sleeping, by the rules of <pawl/timer.h> ---- */

/* Awaitable: sleeps for at least `count` whole ticks. */
#define pawl_clock_sleep(clock, count)                                                             \
    (pawl_clock_sleep_start(PAWL_WAITER, clock, count), PAWL_ASLEEP)

/* Awaitable: sleeps until a pawl_tick. */
#define pawl_clock_sleep_until(...)                                                                \
    (pawl_clock_sleep_until_start(PAWL_WAITER, __VA_ARGS__), PAWL_ASLEEP)

/* As a pawl_ticker. Keep its clock acquired for as long as it is used. */
typedef struct {
    const pawl_clock *clock;
    pawl_ticker in_ticks;
} pawl_clock_ticker;

pawl_clock_ticker pawl_clock_ticker_with(const pawl_clock *clock, uint64_t period,
                                         pawl_missed_ticks policy);

/* Awaitable: sleeps until the next period begins. */
#define pawl_clock_ticker_next(ticker)                                                             \
    (pawl_clock_ticker_next_start(PAWL_WAITER, ticker), PAWL_ASLEEP)

/* ---- Calls from a counter's interrupt handler ---- */

/* It must be static. The clock is acquired while the function runs, which may set it again. Setting
   or stopping replaces what was set before; only a call that has already begun still runs. Unlike a
   pawl_callback, it does not keep pawl_run from returning. */
typedef struct pawl_clock_callback {
    /* Set these before its first use. */
    const pawl_clock *clock;
    void (*function)(struct pawl_clock_callback *callback);
    void *argument;

    pawl_waiter timer;
} pawl_clock_callback;

void pawl_clock_callback_after(pawl_clock_callback *callback, uint64_t count);
void pawl_clock_callback_at(pawl_clock_callback *callback, pawl_tick tick);

/* Returns whether it was set. */
bool pawl_clock_callback_stop(pawl_clock_callback *callback);

/* ---- What the macros above are made of ---- */

void pawl_clock_sleep_start(pawl_waiter *waiter, const pawl_clock *clock, uint64_t count);
void pawl_clock_sleep_until_start(pawl_waiter *waiter, pawl_tick tick);
void pawl_clock_ticker_next_start(pawl_waiter *waiter, pawl_clock_ticker *ticker);

PAWL_END_DECLS
