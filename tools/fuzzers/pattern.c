/* Wildcards match as the C library's do, and a range holds the numbers that it reads. */
#include "fuzz.h"

#include <pawl/harness/pattern.h>

#include <fnmatch.h>

/* Of a pattern that is one range, with both its ends. */
static void check_range(const char *pattern, const char *line, bool matches)
{
#define NUMBER "-?[0-9]{1,9}([.][0-9]{1,9})?"
    if (g_regex_match_simple("^[{]" NUMBER "[.][.]" NUMBER "[}]\\z", pattern, G_REGEX_RAW, 0) &&
        g_regex_match_simple("^" NUMBER "\\z", line, G_REGEX_RAW, 0)) {
        const long double number = strtold(line, NULL);
        require(matches == (number >= strtold(pattern + 1, NULL) &&
                            number <= strtold(strstr(pattern, "..") + 2, NULL)));
    }
}

/* The input's first line is the pattern. */
void fuzz_one(fuzz_input input)
{
    g_autofree char *text = fuzz_text(input);
    g_auto(GStrv) lines = g_strsplit(text, "\n", 2);
    if (g_strv_length(lines) < 2 || pawl_pattern_check(pawl_text_of(lines[0]))) {
        return;
    }
    const bool matches = pawl_pattern_matches(pawl_text_of(lines[0]), pawl_text_of(lines[1]));
    require(strpbrk(lines[0], "{[") || matches == !fnmatch(lines[0], lines[1], 0));
    check_range(lines[0], lines[1], matches);
}
