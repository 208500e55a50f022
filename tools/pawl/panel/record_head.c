#include "record_head.h"

#include "record_parts.h"

#include "base/cflags.h"
/* So that the scenario can move with the sources. */
static char *relative_path(const char *path)
{
    g_autofree char *here = realpath(".", NULL);
    g_autofree char *real = realpath(path, NULL);
    if (!here || !real) {
        return g_strdup(path);
    }
    g_auto(GStrv) from = g_strsplit(here + 1, "/", 0);
    g_auto(GStrv) to = g_strsplit(real + 1, "/", 0);
    size_t shared = 0;
    while (from[shared] && !g_strcmp0(from[shared], to[shared])) {
        shared++;
    }
    if (!shared) {
        return g_strdup(real);
    }
    GString *relative = g_string_new(NULL);
    for (size_t i = shared; from[i]; i++) {
        g_string_append(relative, "../");
    }
    g_autofree char *rest = g_strjoinv("/", to + shared);
    return g_string_free(g_string_append(relative, *rest ? rest : "."), false);
}

/* Those of the words that have the prefix, without it. */
static void write_list(yaml_writer *out, const char *key, const GPtrArray *words,
                       const char *prefix, bool are_paths)
{
    bool has_begun = false;
    for (unsigned i = 0; i < words->len; i++) {
        if (!g_str_has_prefix(words->pdata[i], prefix)) {
            continue;
        }
        if (!has_begun) {
            yaml_word(out, "%s", key);
            yaml_begin_list(out, true);
            has_begun = true;
        }
        const char *word = (const char *)words->pdata[i] + strlen(prefix);
        g_autofree char *written = are_paths ? relative_path(word) : g_strdup(word);
        yaml_string(out, written);
    }
    if (has_begun) {
        yaml_end_list(out);
    }
}

static void write_cflags(yaml_writer *out, const GPtrArray *flags)
{
    g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < flags->len; i++) {
        if (!cflags_is_plain(flags->pdata[i])) {
            g_ptr_array_add(others, cflags_quote(flags->pdata[i]));
        }
    }
    write_list(out, "cflags", others, "", false);
}

static void write_parts(yaml_writer *out, const GArray *parts)
{
    yaml_word(out, "parts");
    yaml_begin_mapping(out, false);
    for (unsigned i = 0; i < parts->len; i++) {
        const part *each = &g_array_index(parts, part, i);
        yaml_string(out, each->name);
        g_autofree char *path = each->source ? relative_path(each->source) : NULL;
        record_part(out, each, path ?: each->kind->name);
    }
    yaml_end_mapping(out);
}

void record_head(yaml_writer *out, const scenario *test, const char *name)
{
    g_autofree char *title = g_utf8_make_valid(name, -1);
    yaml_word(out, "name");
    yaml_string(out, title);
    write_list(out, "firmware", test->firmware.files, "", true);
    write_list(out, "defines", test->firmware.flags, "-D", false);
    write_list(out, "include-dirs", test->firmware.flags, "-I", true);
    write_cflags(out, test->firmware.flags);
    if (test->parts->len) {
        write_parts(out, test->parts);
    }
    if (test->start_us) {
        yaml_duration(out, "start-time", test->start_us);
    }
    if (!test->baud) {
        yaml_pair(out, "baud", "unlimited");
    } else if (test->baud != SCENARIO_DEFAULT_BAUD) {
        yaml_word(out, "baud");
        yaml_word(out, "%u", test->baud);
    }
}
