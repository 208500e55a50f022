#include <pawl/harness/pattern.h>

/* Numbers count half-billionths, so that one with more decimals still lies between its neighbours.
 */
#define ONE INT64_C(2000000000)
#define LARGEST_WHOLE (INT64_MAX / ONE - 1)

typedef struct {
    const char *at, *end;
} cursor;

static bool is_digit_at(cursor text, ptrdiff_t offset)
{
    return offset < text.end - text.at && text.at[offset] >= '0' && text.at[offset] <= '9';
}

static bool take(cursor *text, char wanted)
{
    const bool is_there = text->at < text->end && *text->at == wanted;
    text->at += is_there;
    return is_there;
}

/* Takes all of a number, or nothing. One that is too large gives an end of the range. */
static bool take_number(cursor *text, int64_t *number)
{
    cursor rest = *text;
    const bool is_negative = take(&rest, '-');
    if (!is_digit_at(rest, 0)) {
        return false;
    }
    int64_t whole = 0, fraction = 0;
    for (; is_digit_at(rest, 0); rest.at++) {
        whole = whole > LARGEST_WHOLE ? whole : whole * 10 + (*rest.at - '0');
    }
    if (is_digit_at(rest, 1) && take(&rest, '.')) {
        for (int64_t place = ONE / 10; is_digit_at(rest, 0); rest.at++, place /= 10) {
            fraction = place ? fraction + place * (*rest.at - '0') : fraction | (*rest.at != '0');
        }
    }
    const int64_t size = whole > LARGEST_WHOLE ? INT64_MAX : whole * ONE + fraction;
    *number = is_negative ? -size : size;
    *text = rest;
    return true;
}

static const char *take_bound(cursor *pattern, int64_t *bound)
{
    const bool is_inexact = take_number(pattern, bound) && *bound % 2;
    return is_inexact ? "has a bound beyond 4 billion, or with more than 9 decimals" : NULL;
}

/* From behind its `{`. Says what is wrong with it, or gives null. */
static const char *take_range(cursor *pattern, int64_t *least, int64_t *most)
{
    *least = -INT64_MAX;
    *most = INT64_MAX;
    const char *problem = take_bound(pattern, least);
    const bool has_dot = take(pattern, '.'), has_dots = has_dot && take(pattern, '.');
    problem = problem ?: take_bound(pattern, most);
    if (!problem && !(has_dots && take(pattern, '}'))) {
        return "has a `{` that starts no range such as `{20..25.5}`; write `\\{` for the brace";
    }
    return problem ?: *least > *most ? "has a range that ends below its start" : NULL;
}

const char *pawl_pattern_check(pawl_text pattern)
{
    const char *problem = NULL;
    for (cursor rest = {pattern.bytes, pattern.bytes + pattern.length};
         rest.at < rest.end && !problem;) {
        int64_t least, most;
        if (take(&rest, '{')) {
            problem = take_range(&rest, &least, &most);
        } else if (take(&rest, '\\') && rest.at == rest.end) {
            problem = "ends in a `\\`";
        } else if (*rest.at++ == '\n') {
            problem = "has a line break, but stands for one line without its end";
        }
    }
    return problem;
}

/* Behind a wildcard, a range could otherwise match the tail of a number. */
static bool is_within_number(cursor line, const char *start)
{
    const ptrdiff_t before = line.at - start;
    return is_digit_at(line, 0) && before > 0 &&
           (is_digit_at(line, -1) || line.at[-1] == '-' ||
            (line.at[-1] == '.' && before > 1 && is_digit_at(line, -2)));
}

static bool take_match(cursor *pattern, cursor *line, const char *start, bool follows_star)
{
    if (take(pattern, '{')) {
        int64_t least, most, number;
        take_range(pattern, &least, &most);
        return !(follows_star && is_within_number(*line, start)) && take_number(line, &number) &&
               number >= least && number <= most;
    }
    if (take(pattern, '?')) {
        line->at++;
        return true;
    }
    take(pattern, '\\');
    return pattern->at < pattern->end && take(line, *pattern->at++);
}

/* Only the latest `*` is ever tried again, so the time is at most the product of the lengths. */
bool pawl_pattern_matches(pawl_text pattern, pawl_text line)
{
    cursor wanted = {pattern.bytes, pattern.bytes + pattern.length};
    cursor rest = {line.bytes, line.bytes + line.length};
    const char *behind_star = NULL, *star_end = NULL;
    for (;;) {
        if (take(&wanted, '*')) {
            behind_star = wanted.at;
            star_end = rest.at;
        } else if (rest.at == rest.end && wanted.at == wanted.end) {
            return true;
        } else if (rest.at == rest.end || !take_match(&wanted, &rest, line.bytes,
                                                      behind_star && wanted.at == behind_star)) {
            if (!behind_star || star_end == rest.end) {
                return false;
            }
            wanted.at = behind_star;
            rest.at = ++star_end;
        }
    }
}
