#include "text.h"

#include <inttypes.h>

static void append_escape(GString *text, char byte)
{
    static const char plain[] = "\n\r\t";
    const char *known = byte ? strchr(plain, byte) : NULL;
    if (known) {
        g_string_append_printf(text, "\\%c", "nrt"[known - plain]);
    } else {
        g_string_append_printf(text, "\\x%02x", (unsigned char)byte);
    }
}

/* Joiners draw nothing themselves, but emoji and Persian words are spelled with them. */
static bool is_printable(gunichar character)
{
    enum { NON_JOINER = 0x200C, JOINER = 0x200D };
    return character == NON_JOINER || character == JOINER ||
           (g_unichar_validate(character) && g_unichar_isprint(character));
}

char *text_printable(const char *bytes, size_t length, bool keep_lines)
{
    GString *text = g_string_sized_new(length);
    for (size_t i = 0; i < length;) {
        const gunichar character = g_utf8_get_char_validated(bytes + i, (gssize)(length - i));
        const bool is_layout = keep_lines && (character == '\n' || character == '\t');
        if (is_layout || is_printable(character)) {
            g_string_append_unichar(text, character);
            i = (size_t)(g_utf8_next_char(bytes + i) - bytes);
        } else {
            append_escape(text, bytes[i++]);
        }
    }
    return g_string_free(text, false);
}

char *text_one_line(const char *string)
{
    return text_printable(string, strlen(string), false);
}

char *text_quoted(const char *bytes, size_t length)
{
    /* Or a backslash and an n would look like a newline. */
    g_autoptr(GString) doubled = g_string_sized_new(length);
    for (size_t i = 0; i < length; i++) {
        if (bytes[i] == '\\') {
            g_string_append_c(doubled, '\\');
        }
        g_string_append_c(doubled, bytes[i]);
    }
    g_autofree char *printable = text_printable(doubled->str, doubled->len, false);
    return g_strdup_printf("\"%s\"", printable);
}

char *text_decimal(uint64_t number, uint64_t scale, const char *unit)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%" PRIu64 "%s", number / scale, number % scale ? "." : "");
    for (uint64_t rest = number % scale; rest; rest = rest * 10 % scale) {
        g_string_append_c(text, (char)('0' + rest * 10 / scale));
    }
    return g_string_free(g_string_append(text, unit), false);
}

char *text_duration(uint64_t us)
{
    if (us < G_TIME_SPAN_SECOND) {
        return us && us < G_TIME_SPAN_MILLISECOND
                   ? text_decimal(us, 1, " us")
                   : text_decimal(us, G_TIME_SPAN_MILLISECOND, " ms");
    }
    GString *text = g_string_new(NULL);
    if (us >= G_TIME_SPAN_HOUR) {
        g_string_append_printf(text, "%" PRIu64 " h ", us / G_TIME_SPAN_HOUR);
    }
    if (us >= G_TIME_SPAN_MINUTE) {
        g_string_append_printf(text, "%" PRIu64 " min ", us / G_TIME_SPAN_MINUTE % 60);
    }
    g_autofree char *seconds = text_decimal(us % G_TIME_SPAN_MINUTE, G_TIME_SPAN_SECOND, " s");
    return g_string_free(g_string_append(text, seconds), false);
}

char *text_path(const char *path)
{
    g_autofree char *here = g_get_current_dir();
    g_autofree char *prefix = g_strconcat(here, G_DIR_SEPARATOR_S, NULL);
    g_autofree char *absolute = g_canonicalize_filename(path, here);
    return g_strdup(g_str_has_prefix(absolute, prefix) ? absolute + strlen(prefix) : absolute);
}

char *text_source_line(const char *path, unsigned line)
{
    g_autoptr(FILE) file = fopen(path, "re");
    g_autofree char *text = NULL;
    size_t capacity = 0;
    for (unsigned number = 1; file && getline(&text, &capacity, file) >= 0; number++) {
        if (number == line) {
            return g_strdup(g_strstrip(text));
        }
    }
    return NULL;
}

enum { WORD_MAX = 32 };

/* Insertions, deletions, changes and swaps of neighbours. */
static size_t edit_distance(const char *from, const char *to)
{
    const size_t rows = strnlen(from, WORD_MAX);
    const size_t columns = strnlen(to, WORD_MAX);
    size_t cost[WORD_MAX + 1][WORD_MAX + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }
            const size_t gap = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            const size_t change = cost[i - 1][j - 1] + (from[i - 1] != to[j - 1]);
            cost[i][j] = MIN(gap, change);
            if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
            }
        }
    }
    return cost[rows][columns];
}

const char *text_nearest(const char *word, const char *const *choices)
{
    g_autofree char *lower = g_ascii_strdown(word, -1);
    const char *nearest = NULL;
    size_t least = strnlen(word, WORD_MAX) / 3 + 2;
    for (; *choices; choices++) {
        const size_t distance = edit_distance(lower, *choices);
        if (distance < least) {
            nearest = *choices;
            least = distance;
        }
    }
    return nearest;
}
