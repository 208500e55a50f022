/* Between a clock's ticks and the cycles of what it is derived from. Rounding twice in the same
   direction, by whole divisors, is the same as rounding once. So all of this is exact up to 2^64 /
   `ticks` seconds, which is 136 years at the least, and saturates beyond. */
#pragma once

#include <pawl/clock.h>

enum { PAWL_SYSTEM_HERTZ = 1000000 };

/* Where one rate is a multiple of the other, a product or a shift is all that is left. */
static inline uint64_t pawl_rate_scale(uint64_t value, uint32_t numerator, uint32_t denominator,
                                       bool rounds_up)
{
    if (value == PAWL_NEVER_TICKS || numerator == denominator) {
        return value;
    }
    if (numerator % denominator == 0) {
        return pawl_times(pawl_us(value), numerator / denominator).us;
    }
    return denominator % numerator == 0 ? pawl_scale(value, 1, denominator / numerator, rounds_up)
                                        : pawl_scale(value, numerator, denominator, rounds_up);
}

static inline uint64_t pawl_rate_ticks(const pawl_clock *clock, uint64_t cycles, uint32_t hertz,
                                       bool rounds_up)
{
    const uint64_t scaled = pawl_rate_scale(cycles, clock->ticks, hertz, rounds_up);
    return pawl_rate_scale(scaled, 1, clock->seconds, rounds_up);
}

/* The first cycle at which the clock has that count. */
static inline uint64_t pawl_rate_cycles(const pawl_clock *clock, uint64_t count, uint32_t hertz)
{
    const uint64_t scaled = pawl_times(pawl_us(count), clock->seconds).us;
    return pawl_rate_scale(scaled, hertz, clock->ticks, true);
}

/* Returns false if the product, in lowest terms, does not fit. */
static inline bool pawl_rate_multiply(pawl_clock *clock, uint32_t numerator, uint32_t denominator)
{
    const uint64_t ticks = (uint64_t)clock->ticks * numerator;
    const uint64_t seconds = (uint64_t)clock->seconds * denominator;
    uint64_t common = ticks;
    for (uint64_t other = seconds; other;) {
        const uint64_t rest = common % other;
        common = other;
        other = rest;
    }
    clock->ticks = (uint32_t)(ticks / common);
    clock->seconds = (uint32_t)(seconds / common);
    return ticks / common <= UINT32_MAX && seconds / common <= UINT32_MAX;
}
