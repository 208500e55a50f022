#include "declarations.h"

#include "base/quantity.h"
#include "elf/layout.h"
#include "firmware.h"

#include <inttypes.h>
#include <stdio.h>

enum { FIRINGS_MAX = 32 };

static const struct {
    const char *option, *form, *help;
} kinds[DECLARED_KINDS] = {
    [DECLARED_IRQ] = {"irq", "LINE[:TIMES]", "Fire that line, once the firmware has enabled it"},
    [DECLARED_MEMORY] = {"memory", "START:SIZE", "Give the firmware more RAM: 0x10000000:64K"},
    [DECLARED_FAIL_AT] = {"fail-at", "FUNCTION", "Fail where that is called"},
    [DECLARED_MODEL] = {"model", "FILE", "A C file that models the registers of an image"},
    [DECLARED_CORE] = {"core", "NAME", "An image's core (default: the one it is built for)"},
    [DECLARED_PRIORITY_BITS] = {"priority-bits", "N", "How many the chip has (default: all)"},
    [DECLARED_CLOCK_HZ] = {"clock-hz", "N", "What SysTick counts (default: SystemCoreClock)"},
};

const char *declarations_value(const char *word, declared_kind kind)
{
    const size_t length = strlen(kinds[kind].option);
    const bool is_of_kind =
        !strncmp(word + 2, kinds[kind].option, length) && word[2 + length] == '=';
    return is_of_kind ? word + 2 + length + 1 : NULL;
}

bool declarations_read_irq(const char *word, uint32_t *line, uint32_t *times)
{
    const char *value = declarations_value(word, DECLARED_IRQ);
    char *colon;
    if (value) {
        *line = (uint32_t)g_ascii_strtoull(value, &colon, 10);
        *times = (uint32_t)g_ascii_strtoull(colon + 1, NULL, 10);
    }
    return value;
}

/* ---- Each of these returns the value in its plainest form, or null ---- */

static char *read_irq(const GPtrArray *words, const char *text, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, ":", 2);
    uint64_t line, times = 1;
    unsigned count = 0;
    for (unsigned i = 0; i < words->len; i++) {
        count += declarations_value(words->pdata[i], DECLARED_IRQ) != NULL;
    }
    if (!parts[0] || !quantity_whole(parts[0], 0, DECLARED_LINES - 1, &line)) {
        set_error(error, "`%.60s` names no line; they run from 0 to %d", text, DECLARED_LINES - 1);
    } else if (parts[1] && !quantity_whole(parts[1], 1, DECLARED_TIMES_MAX, &times)) {
        set_error(error, "in `%.60s` the times are not from 1 to %d", text, DECLARED_TIMES_MAX);
    } else if (count == FIRINGS_MAX) {
        set_error(error, "at most %d lines can fire", FIRINGS_MAX);
    } else {
        return g_strdup_printf("%" PRIu64 ":%" PRIu64, line, times);
    }
    return NULL;
}

static bool read_size(const char *text, uint64_t *size)
{
    g_autoptr(GRegex) form =
        g_regex_new("^(0x[0-9a-f]+|[0-9]+) *(?:([km])(?:i?b)?)?$",
                    G_REGEX_CASELESS | G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(form, text, 0, &match)) {
        return false;
    }
    g_autofree char *digits = g_match_info_fetch(match, 1), *unit = g_match_info_fetch(match, 2);
    const unsigned shift = !unit || !*unit ? 0 : g_ascii_tolower(*unit) == 'k' ? 10 : 20;
    const bool is_read = quantity_whole(digits, 1, DECLARED_MEMORY_MAX >> shift, size);
    *size <<= shift;
    return is_read;
}

static char *read_memory(const char *text, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, ":", 2);
    uint64_t start, size = 0;
    if (g_strv_length(parts) != 2 || !quantity_whole(parts[0], 0, UINT32_MAX, &start)) {
        set_error(error, "`%.60s` is no start and size, such as 0x10000000:64K", text);
    } else if (!read_size(parts[1], &size)) {
        set_error(error, "the size `%.60s` is not from 1 to 32M", parts[1]);
    } else if (start + size > LAYOUT_END) {
        set_error(error, "from 0x%X on a Cortex-M has its own registers, and no memory",
                  LAYOUT_END);
    } else {
        return g_strdup_printf("0x%08" PRIx64 ":0x%" PRIx64, start, size);
    }
    return NULL;
}

static char *read_model(const char *text, const char *folder, GError **error)
{
    g_autofree char *path = g_canonicalize_filename(text, folder);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || !firmware_language(path)) {
        set_error(error, "there is no C file `%s`", text);
        return NULL;
    }
    return g_steal_pointer(&path);
}

static char *read_core(const char *text, GError **error)
{
    const core_model *core = core_named(text);
    if (!core) {
        set_error(error, "unknown core `%.60s`; the cores are m0+, m3, m4, m23 and m33", text);
    }
    return core ? g_strdup(core->name) : NULL;
}

static char *read_count(const char *text, uint64_t least, uint64_t most, GError **error)
{
    uint64_t count;
    if (!quantity_whole(text, least, most, &count)) {
        set_error(error, "`%.60s` is no whole number from %" PRIu64 " to %" PRIu64, text, least,
                  most);
        return NULL;
    }
    return g_strdup_printf("%" PRIu64, count);
}

bool declarations_add(GPtrArray *words, declared_kind kind, const char *text, const char *folder,
                      GError **error)
{
    g_autofree char *value = kind == DECLARED_IRQ       ? read_irq(words, text, error)
                             : kind == DECLARED_MEMORY  ? read_memory(text, error)
                             : kind == DECLARED_FAIL_AT ? g_strdup(text)
                             : kind == DECLARED_MODEL   ? read_model(text, folder, error)
                             : kind == DECLARED_CORE    ? read_core(text, error)
                             : kind == DECLARED_CLOCK_HZ
                                 ? read_count(text, 1, DECLARED_HZ_MAX, error)
                                 : read_count(text, 2, 8, error);
    if (value) {
        g_ptr_array_add(words, g_strdup_printf("--%s=%s", kinds[kind].option, value));
    }
    return value;
}

/* ---- The command line ---- */

GOptionEntry *declarations_options(declarations_given *given)
{
    GOptionEntry *entries = g_new0(GOptionEntry, DECLARED_KINDS + 1);
    for (declared_kind kind = 0; kind < DECLARED_KINDS; kind++) {
        entries[kind] = (GOptionEntry){.long_name = kinds[kind].option,
                                       .arg = G_OPTION_ARG_FILENAME_ARRAY,
                                       .arg_data = &given->texts[kind],
                                       .description = kinds[kind].help,
                                       .arg_description = kinds[kind].form};
    }
    return entries;
}

bool declarations_from_options(GPtrArray *words, const declarations_given *given, GError **error)
{
    for (declared_kind kind = 0; kind < DECLARED_KINDS; kind++) {
        for (char **text = given->texts[kind]; text && *text; text++) {
            if (!declarations_add(words, kind, *text, NULL, error)) {
                g_prefix_error(error, "--%s: ", kinds[kind].option);
                return false;
            }
        }
    }
    return true;
}

void declarations_given_clear(declarations_given *given)
{
    for (declared_kind kind = 0; kind < DECLARED_KINDS; kind++) {
        g_strfreev(given->texts[kind]);
    }
}
