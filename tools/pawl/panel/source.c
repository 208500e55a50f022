#include "source.h"

#include "base/text.h"

GHashTable *sources_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                 (GDestroyNotify)g_ptr_array_unref);
}

static GPtrArray *read_lines(const char *path)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(FILE) file = fopen(path, "re");
    g_autofree char *text = NULL;
    for (size_t capacity = 0; file && getline(&text, &capacity, file) >= 0;) {
        g_autoptr(GString) line = g_string_new(g_strchomp(text));
        g_string_replace(line, "\t", "    ", 0);
        g_ptr_array_add(lines, text_printable(line->str, line->len, false));
    }
    return lines;
}

const GPtrArray *sources_lines(GHashTable *sources, const char *path)
{
    if (!g_hash_table_contains(sources, path)) {
        g_hash_table_insert(sources, g_strdup(path), read_lines(path));
    }
    return g_hash_table_lookup(sources, path);
}
