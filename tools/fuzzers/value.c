/* Durations and shares mean what the C library reads in them; controls and text survive being
   written. */
#include "fuzz.h"

#include "base/quantity.h"
#include "base/text.h"
#include "scenario/control.h"

#include <math.h>

static long double unit_us(const char *unit)
{
    return !g_ascii_strcasecmp(unit, "h")     ? 3600e6L
           : !g_ascii_strcasecmp(unit, "min") ? 60e6L
           : !g_ascii_strcasecmp(unit, "s")   ? 1e6L
           : !g_ascii_strcasecmp(unit, "ms")  ? 1e3L
           : !g_ascii_strcasecmp(unit, "ns")  ? 1e-3L
                                              : 1;
}

/* "2 h 0 min 3.25 s" is the sum of its parts. */
static uint64_t read_back(uint64_t us)
{
    g_autofree char *written = text_duration(us);
    g_auto(GStrv) words = g_strsplit(written, " ", 0);
    uint64_t sum = 0;
    for (char **word = words; *word; word += 2) {
        g_autofree char *part = g_strconcat(word[0], word[1], NULL);
        uint64_t part_us;
        require(!quantity_duration(part, &part_us));
        sum += part_us;
    }
    return sum;
}

static void check_duration(const char *text)
{
    uint64_t us;
    if (quantity_duration(text, &us)) {
        return;
    }
    char *unit;
    const long double number = strtold(text, &unit);
    while (*unit && g_unichar_isspace(g_utf8_get_char(unit))) {
        unit = g_utf8_next_char(unit);
    }
    require(fabsl(number * unit_us(unit) - us) < 0.01);
    require(us <= 100 * QUANTITY_YEAR_US);
    require(read_back(us) == us);
}

static void check_share(const char *text)
{
    uint64_t ppm;
    if (!quantity_percent(text, &ppm)) {
        const long double exact = strtold(text, NULL) * (QUANTITY_WHOLE_PPM / 100.0L);
        require(ppm <= QUANTITY_WHOLE_PPM && ppm <= exact + 1e-6 && exact - 1e-6 < ppm + 1);
    }
}

static GByteArray *unquote(const char *quoted)
{
    GByteArray *bytes = g_byte_array_new();
    for (const char *at = quoted + 1; at[1]; at++) {
        int byte = (uint8_t)*at;
        if (byte == '\\' && *++at == 'x') {
            byte = g_ascii_xdigit_value(at[1]) << 4 | g_ascii_xdigit_value(at[2]);
            at += 2;
        } else if (byte == '\\') {
            byte = *at == 'n' ? '\n' : *at == 'r' ? '\r' : *at == 't' ? '\t' : (uint8_t)*at;
        }
        fuzz_append((uint8_t)byte, bytes);
    }
    return bytes;
}

static void check_quoting(fuzz_input input)
{
    g_autofree char *quoted = text_quoted((const char *)input.bytes, input.size);
    require(g_utf8_validate(quoted, -1, NULL));
    for (const char *at = quoted; *at; at = g_utf8_next_char(at)) {
        require(!g_unichar_iscntrl(g_utf8_get_char(at)));
    }
    g_autoptr(GByteArray) bytes = unquote(quoted);
    require(fuzz_is_same(bytes->data, bytes->len, input.bytes, input.size));
}

static int32_t read_control(const pawl_control *control, const char *text, bool *is_good)
{
    document doc = {0};
    node value = {.kind = NODE_SCALAR, .text = (char *)text, .size = strlen(text)};
    const int32_t number = control_read_value(&doc, NULL, control, &value);
    *is_good = !doc.error;
    g_clear_error(&doc.error);
    return number;
}

/* As the panel records it. */
static void check_control(pawl_unit unit, const char *text)
{
    const pawl_control control = {.name = "any", .count = 1, .unit = unit};
    bool is_good;
    const int32_t number = read_control(&control, text, &is_good);
    g_autofree char *written = control_format(&control, number);
    require(!is_good || (read_control(&control, written, &is_good) == number && is_good));
}

void fuzz_one(fuzz_input input)
{
    g_autofree char *text = fuzz_text(input);
    check_duration(text);
    check_share(text);
    check_quoting(input);
    for (pawl_unit unit = 0; unit <= PAWL_UNIT_PPM; unit++) {
        check_control(unit, text);
    }
    const uint64_t us = fuzz_take_number(&input, sizeof us) % (100 * QUANTITY_YEAR_US + 1);
    require(read_back(us) == us);
}
