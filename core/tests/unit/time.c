#include "unit.h"

#include <pawl/time.h>

/* The model: arithmetic that is too wide to overflow. */
typedef __int128 exact;

static uint64_t clamped(exact value)
{
    return value < 0 ? 0 : value > UINT64_MAX ? UINT64_MAX : (uint64_t)value;
}

static pawl_instant now;

pawl_instant pawl_now(void)
{
    return now;
}

START_TEST(units_scale_and_saturate)
{
    unit_seed(_i);
    for (unsigned turn = 0; turn < 100; turn++) {
        const uint64_t count = unit_any_magnitude();
        ck_assert_uint_eq(pawl_ms(count).us, clamped((exact)count * 1000));
        ck_assert_uint_eq(pawl_seconds(count).us, clamped((exact)count * 1000000));
        ck_assert_uint_eq(pawl_minutes(count).us, clamped((exact)count * 60000000));
        ck_assert_uint_eq(pawl_hours(count).us, clamped((exact)count * 3600000000));
    }
}
END_TEST

START_TEST(sums_and_differences_saturate)
{
    unit_seed(_i);
    for (unsigned turn = 0; turn < 100; turn++) {
        const uint64_t any = unit_any_magnitude();
        const pawl_instant start = {turn % 2 ? any : ~any};
        const uint64_t other = unit_any_magnitude();
        ck_assert_uint_eq(pawl_after(start, pawl_us(other)).us, clamped((exact)start.us + other));
        ck_assert_uint_eq(pawl_between(start, (pawl_instant){other}).us,
                          clamped((exact)other - start.us));
    }
}
END_TEST

START_TEST(a_deadline_is_reached_at_its_very_microsecond)
{
    const pawl_instant deadline = {UINT64_C(1) << 32};
    now.us = deadline.us - 1;
    ck_assert(!pawl_reached(deadline));
    ck_assert_uint_eq(pawl_elapsed(deadline).us, 0);
    now.us++;
    ck_assert(pawl_reached(deadline));
    now.us++;
    ck_assert_uint_eq(pawl_elapsed(deadline).us, 1);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    unit_add_property(tests, units_scale_and_saturate);
    unit_add_property(tests, sums_and_differences_saturate);
    tcase_add_test(tests, a_deadline_is_reached_at_its_very_microsecond);
}
