#include "rate.h"
#include "unit.h"

#include <pawl/driver/extend.h>

/* The model: arithmetic that is too wide to overflow. */
typedef unsigned __int128 exact;

static const uint64_t year_s = UINT64_C(365) * 24 * 3600;

static uint32_t any_factor(void)
{
    const uint32_t factor = (uint32_t)unit_any_magnitude();
    return factor ? factor : UINT32_MAX;
}

static pawl_clock any_clock(void)
{
    const uint32_t ticks = any_factor();
    return (pawl_clock){.ticks = ticks, .seconds = unit_below(2) ? 1 : any_factor()};
}

static uint64_t within_136_years(uint32_t hertz)
{
    return unit_any_magnitude() % ((uint64_t)UINT32_MAX * hertz);
}

static exact divide_up(exact dividend, exact divisor)
{
    return (dividend + divisor - 1) / divisor;
}

START_TEST(extension_follows_any_steps_below_a_wrap)
{
    unit_seed(_i);
    const unsigned bits = 8 + (unsigned)_i % 25;
    const uint32_t max = pawl_count_max(bits);
    uint64_t truth = unit_any_magnitude() / 2;
    uint64_t ticks = truth;
    for (unsigned turn = 0; turn < 200; turn++) {
        truth += turn % 8 ? unit_any_magnitude() & max : max;
        ticks = pawl_extend(ticks, (uint32_t)truth & max, bits);
        ck_assert_uint_eq(ticks, truth);
    }
}
END_TEST

START_TEST(narrowing_reaches_the_deadline_by_half_wraps)
{
    unit_seed(_i);
    const unsigned bits = 8 + (unsigned)_i % 25;
    const uint64_t half_wrap = UINT64_C(1) << (bits - 1);
    for (unsigned turn = 0; turn < 100; turn++) {
        const uint64_t now = turn % 2 ? unit_any_magnitude() : ~unit_any_magnitude();
        const uint64_t deadline = turn % 3 ? now + unit_any_magnitude() : PAWL_NEVER_TICKS;
        const exact furthest = (exact)now + half_wrap;
        const exact expected = deadline < now ? now : deadline < furthest ? deadline : furthest;
        ck_assert_uint_eq(pawl_narrow(now, deadline, bits), (uint64_t)expected);
    }
}
END_TEST

START_TEST(readings_are_exact_for_136_years)
{
    unit_seed(_i);
    for (unsigned turn = 0; turn < 100; turn++) {
        const pawl_clock clock = any_clock();
        const uint32_t hertz = turn % 10 ? any_factor() : clock.ticks;
        const uint64_t cycles = within_136_years(hertz);
        const exact dividend = (exact)cycles * clock.ticks;
        const exact divisor = (exact)hertz * clock.seconds;
        ck_assert(pawl_rate_ticks(&clock, cycles, hertz, false) == dividend / divisor);
        ck_assert(pawl_rate_ticks(&clock, cycles, hertz, true) == divide_up(dividend, divisor));
    }
}
END_TEST

START_TEST(a_deadline_is_the_first_cycle_that_reads_as_much)
{
    unit_seed(_i);
    for (unsigned turn = 0; turn < 100; turn++) {
        const pawl_clock clock = any_clock();
        const uint32_t hertz = any_factor();
        const uint64_t count = within_136_years(clock.ticks) / clock.seconds;
        const uint64_t cycles = pawl_rate_cycles(&clock, count, hertz);
        ck_assert_uint_ge(pawl_rate_ticks(&clock, cycles, hertz, false), count);
        ck_assert(!cycles || pawl_rate_ticks(&clock, cycles - 1, hertz, false) < count);
    }
}
END_TEST

START_TEST(a_deadline_saturates_and_never_comes_early)
{
    unit_seed(_i);
    for (unsigned turn = 0; turn < 100; turn++) {
        const pawl_clock clock = any_clock();
        const uint32_t hertz = any_factor();
        const uint64_t count = turn % 2 ? unit_any_magnitude() : ~unit_any_magnitude();
        const exact scaled = (exact)count * clock.seconds;
        const exact cycles = divide_up(scaled * hertz, clock.ticks);
        const bool fits = scaled < UINT64_MAX && cycles < UINT64_MAX;
        ck_assert(pawl_rate_cycles(&clock, count, hertz) == (fits ? cycles : PAWL_NEVER_TICKS));
        ck_assert(pawl_rate_ticks(&clock, PAWL_NEVER_TICKS, hertz, true) == PAWL_NEVER_TICKS);
    }
}
END_TEST

START_TEST(stacked_layers_do_not_drift_in_a_century)
{
    pawl_clock millis = {.ticks = 32768, .seconds = 1};
    ck_assert(pawl_rate_multiply(&millis, 125, 4096));
    pawl_clock minutes = millis;
    ck_assert(pawl_rate_multiply(&minutes, 1, 60000));
    for (uint64_t seconds = year_s; seconds <= 100 * year_s; seconds += year_s) {
        const uint64_t cycles = seconds * 32768;
        ck_assert_uint_eq(pawl_rate_ticks(&millis, cycles, 32768, false), seconds * 1000);
        ck_assert_uint_eq(pawl_rate_ticks(&minutes, cycles, 32768, false), seconds / 60);
        ck_assert_uint_eq(pawl_rate_ticks(&minutes, cycles - 1, 32768, false), seconds / 60 - 1);
    }
}
END_TEST

START_TEST(a_product_of_rates_is_exact_or_refused)
{
    unit_seed(_i);
    for (unsigned turn = 0; turn < 100; turn++) {
        const pawl_clock base = any_clock();
        const uint32_t numerator = any_factor();
        const uint32_t denominator = any_factor();
        pawl_clock clock = base;
        if (pawl_rate_multiply(&clock, numerator, denominator)) {
            ck_assert((exact)clock.ticks * base.seconds * denominator ==
                      (exact)clock.seconds * base.ticks * numerator);
        }
        clock = base;
        ck_assert(pawl_rate_multiply(&clock, base.seconds, base.ticks));
        ck_assert(clock.ticks == 1 && clock.seconds == 1);
    }
}
END_TEST

void unit_add_tests(TCase *tests)
{
    unit_add_property(tests, extension_follows_any_steps_below_a_wrap);
    unit_add_property(tests, narrowing_reaches_the_deadline_by_half_wraps);
    unit_add_property(tests, readings_are_exact_for_136_years);
    unit_add_property(tests, a_deadline_is_the_first_cycle_that_reads_as_much);
    unit_add_property(tests, a_deadline_saturates_and_never_comes_early);
    unit_add_property(tests, a_product_of_rates_is_exact_or_refused);
    tcase_add_test(tests, stacked_layers_do_not_drift_in_a_century);
}
