#include "base/quantity.h"
#include "unit.h"

#include <glib.h>
#include <inttypes.h>

typedef const char *parser(const char *text, uint64_t *value);

static const struct {
    parser *parse;
    const char *text;
    uint64_t value;
} accepted[] = {
    {quantity_duration, "0us", 0},
    {quantity_duration, "20 ms", 20000},
    {quantity_duration, "1.s", 1000000},
    {quantity_duration, "0.000001S", 1},
    {quantity_duration, "3\u00b5s", 3},
    {quantity_duration, "0.1min", 6000000},
    {quantity_duration, "876000h", 100 * QUANTITY_YEAR_US},
    {quantity_duration, "3000 NS", 3},
    {quantity_duration, "0.0", 0},
    {quantity_delay, "3000ns", 3},
    {quantity_delay, "3000.5ns", 4},
    {quantity_delay, "1ns", 1},
    {quantity_percent, "0%", 0},
    {quantity_percent, "12.5 %", 125000},
    {quantity_percent, "33.333333%", 333333},
    {quantity_percent, "100.0%", QUANTITY_WHOLE_PPM},
};

static const struct {
    parser *parse;
    const char *text;
    const char *cause;
} refused[] = {
    {quantity_duration, "", "number"},
    {quantity_duration, ".ms", "number"},
    {quantity_duration, "5", "no unit"},
    {quantity_duration, "1e3ms", "unknown unit"},
    {quantity_duration, "1.2.3ms", "unknown unit"},
    {quantity_duration, "1 000ms", "unknown unit"},
    {quantity_duration, "1s 500ms", "unknown unit"},
    {quantity_duration, "1,000ms", "comma"},
    {quantity_duration, "-0ms", "negative"},
    {quantity_duration, "0.0001ms", "whole number"},
    {quantity_duration, "1500ns", "whole number"},
    {quantity_delay, "3153600000000000001ns", "out of range"},
    {quantity_duration, "3153600000000001us", "out of range"},
    {quantity_duration, "99999999999999999999999999h", "out of range"},
    {quantity_duration, "340282366920938463463374607431768211457us", "out of range"},
    {quantity_percent, "50", "not a percentage"},
    {quantity_percent, "100.0001%", "out of range"},
};

START_TEST(accepts)
{
    uint64_t value = UINT64_MAX;
    ck_assert_pstr_eq(accepted[_i].parse(accepted[_i].text, &value), NULL);
    ck_assert_uint_eq(value, accepted[_i].value);
}
END_TEST

START_TEST(refuses_with_the_cause)
{
    const char *problem = refused[_i].parse(refused[_i].text, &(uint64_t){0});
    ck_assert_msg(problem && strstr(problem, refused[_i].cause), "%s", refused[_i].text);
}
END_TEST

START_TEST(decimals_are_exact)
{
    unit_seed(_i);
    for (unsigned turn = 0; turn < 100; turn++) {
        const uint64_t us = unit_any_magnitude() % (100 * QUANTITY_YEAR_US);
        g_autofree char *text =
            g_strdup_printf("%" PRIu64 ".%06" PRIu64 "s", us / 1000000, us % 1000000);
        uint64_t parsed = UINT64_MAX;
        ck_assert_pstr_eq(quantity_duration(text, &parsed), NULL);
        ck_assert_uint_eq(parsed, us);
    }
}
END_TEST

START_TEST(a_share_and_its_rest_make_the_whole)
{
    unit_seed(_i);
    const uint64_t whole = ~unit_any_magnitude();
    const unsigned ppm = unit_below(QUANTITY_WHOLE_PPM + 1);
    const uint64_t sum =
        quantity_share(whole, ppm) + quantity_share(whole, QUANTITY_WHOLE_PPM - ppm);
    ck_assert_uint_le(whole - sum, 1);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    unit_add_table(tests, accepts, accepted);
    unit_add_table(tests, refuses_with_the_cause, refused);
    unit_add_property(tests, decimals_are_exact);
    unit_add_property(tests, a_share_and_its_rest_make_the_whole);
}
