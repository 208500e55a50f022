#include "operands.h"

#include <string.h>

/* A comment or a literal, which are passed over; a word; or any other sign. */
#define TOKEN "(?s)//[^\\n]*|/\\*.*?\\*/|\"(?:\\\\.|[^\"])*\"|'(?:\\\\.|[^'])*'|(\\w+|\\S)"

typedef struct {
    unsigned left;  /* The line of the token just before the place, if that is the variable. */
    unsigned right; /* Where it is next named in the statement. */
    bool is_right_next;
} mentions;

static mentions find_mentions(const char *text, int line, int column, const char *variable)
{
    g_autoptr(GRegex) pattern = g_regex_new(TOKEN, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    mentions found = {0};
    int at_line = 1, line_start = 0, counted = 0, words_after = 0;
    for (g_regex_match(pattern, text, 0, &match); g_match_info_matches(match) && !found.right;
         g_match_info_next(match, NULL)) {
        int start = -1, end = -1;
        if (!g_match_info_fetch_pos(match, 1, &start, &end) || start < 0) {
            continue;
        }
        for (; counted < start; counted++) {
            at_line += text[counted] == '\n';
            line_start = text[counted] == '\n' ? counted + 1 : line_start;
        }
        const size_t size = (size_t)(end - start);
        const bool is_variable = size == strlen(variable) && !memcmp(text + start, variable, size);
        if (at_line < line || (at_line == line && start - line_start + 1 < column)) {
            found.left = is_variable ? (unsigned)at_line : text[start] == ')' ? found.left : 0;
        } else if (strchr(";{}", text[start])) {
            break;
        } else if (is_variable) {
            found.right = (unsigned)at_line;
            found.is_right_next = !words_after;
        } else {
            words_after += g_ascii_isalnum(text[start]);
        }
    }
    return found;
}

/* Of two operands that share a row of the line table, the left one is loaded first. */
static bool is_early_in_row(Dwarf_Die *unit, Dwarf_Line *row, uint64_t code)
{
    Dwarf_Addr start = 0;
    dwarf_lineaddr(row, &start);
    return dwarf_getsrc_die(unit, code + (code - start)) == row;
}

unsigned operand_line(const image *built, uint64_t code, const char *variable, bool is_write)
{
    Dwarf_Die unit;
    if (!variable || !built->chip->is_unoptimised || !dwarf_addrdie(built->dwarf, code, &unit)) {
        return 0;
    }
    Dwarf_Line *row = dwarf_getsrc_die(&unit, code);
    int line, column;
    if (!row || dwarf_lineno(row, &line) || dwarf_linecol(row, &column)) {
        return 0;
    }
    g_autofree char *path = image_source_path(&unit, dwarf_linesrc(row, NULL, NULL));
    g_autofree char *text = NULL;
    if (image_is_own_source(built, path) || !g_file_get_contents(path, &text, NULL, NULL)) {
        return 0;
    }
    const mentions found = find_mentions(text, line, column, variable);
    if (is_write) {
        return found.left;
    }
    const bool is_left = found.left && (!found.is_right_next || is_early_in_row(&unit, row, code));
    return is_left ? found.left : found.right;
}
