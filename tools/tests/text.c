#include "base/text.h"
#include "unit.h"

static const struct {
    uint64_t us;
    const char *text;
} durations[] = {
    {0, "0 ms"},
    {999, "999 us"},
    {1000, "1 ms"},
    {1050, "1.05 ms"},
    {1000001, "1.000001 s"},
    {60000000, "1 min 0 s"},
    {7203250000, "2 h 0 min 3.25 s"},
    {UINT64_MAX, "5124095576 h 1 min 49.551615 s"},
};

START_TEST(durations_are_exact)
{
    g_autofree char *text = text_duration(durations[_i].us);
    ck_assert_str_eq(text, durations[_i].text);
}
END_TEST

START_TEST(escapes_all_but_printable_characters)
{
    static const char bytes[] = "\u00e9\0\033\r\n\t\xff\xc3";
    g_autofree char *one_line = text_quoted(bytes, sizeof bytes - 1);
    g_autofree char *lines = text_printable(bytes, sizeof bytes - 1, true);
    ck_assert_str_eq(one_line, "\"\u00e9\\x00\\x1b\\r\\n\\t\\xff\\xc3\"");
    ck_assert_str_eq(lines, "\u00e9\\x00\\x1b\\r\n\t\\xff\\xc3");
}
END_TEST

START_TEST(any_bytes_become_printable_and_stay_so)
{
    unit_seed(_i);
    char bytes[500];
    for (size_t i = 0; i < sizeof bytes; i++) {
        bytes[i] = (char)unit_below(256);
    }
    g_autofree char *once = text_printable(bytes, sizeof bytes, false);
    g_autofree char *twice = text_printable(once, strlen(once), false);
    ck_assert(g_utf8_validate(once, -1, NULL));
    ck_assert_ptr_null(strpbrk(once, "\033\r\n\177"));
    ck_assert_uint_ge(strlen(once), sizeof bytes);
    ck_assert_str_eq(twice, once);
}
END_TEST

static const struct {
    const char *typed, *nearest;
} typos[] = {
    {"dealy", "delay"},
    {"DELAYS", "delay"},
    {"setpin", "set-pin"},
    {"wait-pn", "wait-pin"},
    {"screenshot", NULL},
    {"", NULL},
    {"a-word-that-is-far-longer-than-any-key-could-be", NULL},
};

START_TEST(suggests_only_what_is_near)
{
    static const char *const choices[] = {"delay", "set-pin", "wait-pin", NULL};
    ck_assert_pstr_eq(text_nearest(typos[_i].typed, choices), typos[_i].nearest);
}
END_TEST

START_TEST(paths_are_relative_only_below_the_working_directory)
{
    g_autofree char *here = g_get_current_dir();
    g_autofree char *below = g_strconcat(here, "/a/../b.c", NULL);
    g_autofree char *beside = g_strconcat(here, "-old/b.c", NULL);
    g_autofree char *shown_below = text_path(below);
    g_autofree char *shown_beside = text_path(beside);
    ck_assert_str_eq(shown_below, "b.c");
    ck_assert_str_eq(shown_beside, beside);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    unit_add_table(tests, durations_are_exact, durations);
    tcase_add_test(tests, escapes_all_but_printable_characters);
    unit_add_property(tests, any_bytes_become_printable_and_stay_so);
    unit_add_table(tests, suggests_only_what_is_near, typos);
    tcase_add_test(tests, paths_are_relative_only_below_the_working_directory);
}
