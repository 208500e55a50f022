#include "quantity.h"

#include <glib.h>
#include <stdbool.h>

typedef unsigned __int128 wide;

/* digits / scale, and what follows it. */
typedef struct {
    wide digits;
    wide scale;
    const char *unit;
} decimal;

enum { NS_PER_US = 1000 };
enum { DIGITS_MAX = 26 }; /* So that a product with any unit fits in `wide`. */

static const char *read_decimal(const char *text, decimal *number)
{
    *number = (decimal){.scale = 1};
    if (*text == '-') {
        return "is negative";
    }
    unsigned count = 0;
    for (bool in_fraction = false; g_ascii_isdigit(*text) || (*text == '.' && !in_fraction);
         text++) {
        if (*text == '.') {
            in_fraction = true;
            continue;
        }
        if (++count > DIGITS_MAX) {
            return "is out of range: it has too many digits";
        }
        number->digits = number->digits * 10 + (unsigned)(*text - '0');
        number->scale *= in_fraction ? 10 : 1;
    }
    if (!count) {
        return "does not start with a number";
    }
    if (*text == ',') {
        return "has a comma; write a decimal point, and nothing between thousands";
    }
    while (*text && g_unichar_isspace(g_utf8_get_char(text))) {
        text = g_utf8_next_char(text);
    }
    number->unit = text;
    return NULL;
}

static uint64_t unit_us(const char *unit)
{
    static const struct {
        const char *name;
        uint64_t us;
    } units[] = {
        {"us", 1},
        {"\u00b5s", 1}, /* The micro sign, */
        {"\u03bcs", 1}, /* and the Greek letter that looks the same. */
        {"ms", G_TIME_SPAN_MILLISECOND},
        {"s", G_TIME_SPAN_SECOND},
        {"min", G_TIME_SPAN_MINUTE},
        {"h", G_TIME_SPAN_HOUR},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (g_ascii_strcasecmp(unit, units[i].name) == 0) {
            return units[i].us;
        }
    }
    return 0;
}

static const char *read_duration(const char *text, bool rounds_ns, uint64_t *us)
{
    decimal number;
    const char *problem = read_decimal(text, &number);
    if (problem) {
        return problem;
    }
    if (!*number.unit && number.digits) {
        return "has no unit; add us, ms, s, min or h";
    }
    const bool is_ns = g_ascii_strcasecmp(number.unit, "ns") == 0;
    const uint64_t unit = is_ns || !*number.unit ? 1 : unit_us(number.unit);
    if (!unit) {
        return "has an unknown unit; use ns, us, ms, s, min or h";
    }
    number.scale *= is_ns ? NS_PER_US : 1;
    const wide scaled = number.digits * unit;
    const bool has_fraction = scaled % number.scale;
    const wide whole = scaled / number.scale + has_fraction;
    if (whole > 100 * (wide)QUANTITY_YEAR_US) {
        return "is out of range: the longest duration is 100 years";
    }
    if (has_fraction && !(is_ns && rounds_ns)) {
        return "is not a whole number of microseconds";
    }
    *us = (uint64_t)whole;
    return NULL;
}

const char *quantity_duration(const char *text, uint64_t *us)
{
    return read_duration(text, false, us);
}

const char *quantity_delay(const char *text, uint64_t *us)
{
    return read_duration(text, true, us);
}

const char *quantity_percent(const char *text, uint64_t *ppm)
{
    decimal number;
    const char *problem = read_decimal(text, &number);
    if (problem) {
        return problem;
    }
    if (!g_str_equal(number.unit, "%")) {
        return "is not a percentage, such as 25%";
    }
    if (number.digits > 100 * number.scale) {
        return "is out of range: the most is 100%";
    }
    *ppm = (uint64_t)(number.digits * (QUANTITY_WHOLE_PPM / 100) / number.scale);
    return NULL;
}

bool quantity_whole(const char *text, uint64_t least, uint64_t most, uint64_t *number)
{
    const bool is_hex = !g_ascii_strncasecmp(text, "0x", 2);
    return g_ascii_string_to_unsigned(text + (is_hex ? 2 : 0), is_hex ? 16 : 10, least, most,
                                      number, NULL);
}

bool quantity_scaled(const char *text, const quantity_unit *units, uint64_t *scaled)
{
    decimal number;
    if (read_decimal(text, &number)) {
        return false;
    }
    for (; units->name; units++) {
        const bool matches = !g_ascii_strcasecmp(number.unit, units->name) &&
                             (g_ascii_tolower(*units->name) != 'm' || *number.unit == *units->name);
        if (matches || (!*number.unit && !number.digits)) {
            const wide product = number.digits * units->scale;
            *scaled = (uint64_t)(product / number.scale);
            return product % number.scale == 0 && product / number.scale >> 53 == 0;
        }
    }
    return false;
}

uint64_t quantity_share(uint64_t whole, uint64_t ppm)
{
    return (uint64_t)((wide)whole * ppm / QUANTITY_WHOLE_PPM);
}
