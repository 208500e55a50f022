/* Time: 64-bit counts of microseconds. Arithmetic saturates, and an instant is not a duration.
   All of it is safe in handlers. */
#pragma once

#include <pawl/detail/compiler.h>

#include <stdbool.h>
#include <stdint.h>

PAWL_BEGIN_DECLS

typedef struct {
    uint64_t us;
} pawl_instant;

typedef struct {
    uint64_t us;
} pawl_duration;

/* The count of microseconds at which arithmetic saturates. No clock reaches it. */
#define PAWL_NEVER_US UINT64_MAX

/* The time since start-up. It never goes back. */
pawl_instant pawl_now(void);

/* Keeps the processor busy for `duration` of its own time: handlers preempt it, and the time they
   take does not count. This is how code takes time in the simulator. */
void pawl_work(pawl_duration duration);

static inline pawl_duration pawl_us(uint64_t count)
{
    return (pawl_duration){count};
}

static inline pawl_duration pawl_times(pawl_duration duration, uint64_t factor)
{
    uint64_t product;
    return pawl_us(__builtin_mul_overflow(duration.us, factor, &product) ? PAWL_NEVER_US : product);
}

static inline pawl_duration pawl_ms(uint64_t count)
{
    return pawl_times(pawl_us(1000), count);
}

static inline pawl_duration pawl_seconds(uint64_t count)
{
    return pawl_times(pawl_ms(1000), count);
}

static inline pawl_duration pawl_minutes(uint64_t count)
{
    return pawl_times(pawl_seconds(60), count);
}

static inline pawl_duration pawl_hours(uint64_t count)
{
    return pawl_times(pawl_minutes(60), count);
}

/* Rounded up, like the next one, so that a sleep is never short. */
static inline pawl_duration pawl_ns(uint64_t count)
{
    return pawl_us(count / 1000 + (count % 1000 != 0));
}

/* A 32-bit core divides 64 bits in software, so that comes last. */
static inline uint64_t pawl_quotient(uint64_t value, uint32_t divisor)
{
    if (!(divisor & (divisor - 1))) {
        return value >> __builtin_ctz(divisor);
    }
    return value <= UINT32_MAX ? (uint32_t)value / divisor : value / divisor;
}

/* value * numerator / denominator, with no overflow on the way. */
static inline uint64_t pawl_scale(uint64_t value, uint32_t numerator, uint32_t denominator,
                                  bool rounds_up)
{
    const uint64_t quotient = pawl_quotient(value, denominator);
    const uint64_t rest = (uint32_t)(value - quotient * denominator);
    const uint64_t whole = pawl_times(pawl_us(quotient), numerator).us;
    const uint64_t fraction =
        pawl_quotient(rest * numerator + (rounds_up ? denominator - 1 : 0), denominator);
    return whole + fraction < whole ? PAWL_NEVER_US : whole + fraction;
}

/* `count` periods of a frequency above 0. */
static inline pawl_duration pawl_cycles(uint64_t count, uint32_t hertz)
{
    return pawl_us(pawl_scale(count, 1000000, hertz, true));
}

/* The periods of a frequency that it takes to cover a duration. */
static inline uint64_t pawl_in_cycles(pawl_duration duration, uint32_t hertz)
{
    return pawl_scale(duration.us, hertz, 1000000, true);
}

/* Whole milliseconds. */
static inline uint64_t pawl_in_ms(pawl_duration duration)
{
    return duration.us / 1000;
}

static inline pawl_instant pawl_after(pawl_instant start, pawl_duration duration)
{
    uint64_t sum;
    if (__builtin_expect(__builtin_add_overflow(start.us, duration.us, &sum), 0)) {
        __asm__ volatile(""); /* Keeps it a branch, which costs least when it is not taken. */
        sum = PAWL_NEVER_US;
    }
    return (pawl_instant){sum};
}

/* Zero if `end` is before `start`. */
static inline pawl_duration pawl_between(pawl_instant start, pawl_instant end)
{
    return pawl_us(end.us > start.us ? end.us - start.us : 0);
}

static inline pawl_duration pawl_elapsed(pawl_instant start)
{
    return pawl_between(start, pawl_now());
}

static inline bool pawl_reached(pawl_instant deadline)
{
    return pawl_now().us >= deadline.us;
}

/* Spins for at least `duration`, whatever preempts it. No other task of its executor runs
   meanwhile. */
static inline void pawl_busy_delay(pawl_duration duration)
{
    /* The clock may be about to tick, so one more tick must pass. */
    const pawl_instant end = pawl_after(pawl_now(), duration);
    while (pawl_now().us <= end.us) {
    }
}

PAWL_END_DECLS
