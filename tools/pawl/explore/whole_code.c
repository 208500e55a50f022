#include "whole_code.h"

#include "types.h"

enum { HOST_WORD = 8, NAMES_WHOLE = 1, NAMES_WIDE = 2 };

/* What a name may stand for: itself, or what it leads to through `*` and `[]`. */
static unsigned meaning_of(Dwarf_Die *entry)
{
    unsigned meaning = 0;
    for (type kind = type_of(entry); kind.tag; kind = type_of(&kind.entry)) {
        if (kind.tag != DW_TAG_array_type && kind.size == HOST_WORD) {
            meaning |= kind.is_whole ? NAMES_WHOLE : NAMES_WIDE;
        }
        if (kind.tag != DW_TAG_array_type && kind.tag != DW_TAG_pointer_type) {
            break;
        }
    }
    return meaning;
}

static void add_names(GHashTable *names, Dwarf_Die *scope)
{
    FOR_EACH_CHILD (child, scope) {
        const char *name = dwarf_diename(&child);
        const int tag = dwarf_tag(&child);
        if (name &&
            (tag == DW_TAG_variable || tag == DW_TAG_member || tag == DW_TAG_formal_parameter)) {
            const unsigned known = GPOINTER_TO_UINT(g_hash_table_lookup(names, name));
            g_hash_table_insert(names, (char *)name, GUINT_TO_POINTER(known | meaning_of(&child)));
        }
        add_names(names, &child);
    }
}

/* A name that only leads to a member says nothing. */
static bool is_whole_line(GHashTable *names, const char *line)
{
    unsigned meaning = strstr(line, "long long") ? NAMES_WIDE : 0;
    while (*line) {
        const size_t length = strspn(line, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_");
        g_autofree char *word = g_strndup(line, length);
        line += MAX(length, 1);
        if (length && !g_ascii_isdigit(*word) && *line != '.' && !g_str_has_prefix(line, "->")) {
            meaning |= GPOINTER_TO_UINT(g_hash_table_lookup(names, word));
            meaning |= type_name_is_wide(word) ? NAMES_WIDE : 0;
        }
    }
    return meaning == NAMES_WHOLE;
}

/* Empty for a file that is Pawl's or cannot be read. */
static GPtrArray *read_lines(const image *built, Dwarf_Die *unit, const char *file)
{
    g_autofree char *path = image_source_path(unit, file);
    g_autofree char *text = NULL;
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    if (!image_is_own_source(built, path) && g_file_get_contents(path, &text, NULL, NULL)) {
        char *rest = text;
        for (const char *line; (line = strsep(&rest, "\n"));) {
            g_ptr_array_add(lines, g_strdup(line));
        }
    }
    return lines;
}

static void add_unit(GArray *ranges, const image *built, Dwarf_Die *unit)
{
    g_autofree char *path = image_source_path(unit, dwarf_diename(unit) ? dwarf_diename(unit) : "");
    Dwarf_Lines *rows;
    size_t count;
    if (image_is_own_source(built, path) || dwarf_getsrclines(unit, &rows, &count) != 0) {
        return;
    }
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) files =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    add_names(names, unit);
    for (size_t i = 0; i + 1 < count; i++) {
        Dwarf_Line *row = dwarf_onesrcline(rows, i);
        const char *file = dwarf_linesrc(row, NULL, NULL);
        address_range code;
        int line;
        bool is_end;
        dwarf_lineno(row, &line);
        dwarf_lineendsequence(row, &is_end);
        dwarf_lineaddr(row, &code.start);
        dwarf_lineaddr(dwarf_onesrcline(rows, i + 1), &code.end);
        if (!file || is_end || line < 1 || code.start == code.end) {
            continue;
        }
        if (!g_hash_table_contains(files, file)) {
            g_hash_table_insert(files, (char *)file, read_lines(built, unit, file));
        }
        const GPtrArray *lines = g_hash_table_lookup(files, file);
        if ((unsigned)line <= lines->len && is_whole_line(names, lines->pdata[line - 1])) {
            g_array_append_val(ranges, code);
        }
    }
}

GArray *whole_code_find(const image *built)
{
    GArray *ranges = g_array_new(false, false, sizeof(address_range));
    Dwarf_Die entry;
    for (Dwarf_CU *unit = NULL;
         built->dwarf && !dwarf_get_units(built->dwarf, unit, &unit, NULL, NULL, &entry, NULL);) {
        add_unit(ranges, built, &entry);
    }
    address_ranges_sort(ranges);
    return ranges;
}
