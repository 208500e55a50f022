#include "sources.h"

#include <fnmatch.h>

static void add_matches(GPtrArray *found, const char *path, char **names)
{
    if (!*names) {
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            g_ptr_array_add(found, g_canonicalize_filename(path, NULL));
        }
        return;
    }
    if (!strpbrk(*names, "*?[")) {
        g_autofree char *next = g_build_filename(path, *names, NULL);
        add_matches(found, next, names + 1);
        return;
    }
    const gboolean is_deep = g_str_equal(*names, "**");
    if (is_deep) {
        add_matches(found, path, names + 1);
    }
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *next = g_build_filename(path, name, NULL);
        /* A link could lead in a circle. */
        if (!fnmatch(*names, name, FNM_PERIOD) &&
            !(is_deep && g_file_test(next, G_FILE_TEST_IS_SYMLINK))) {
            add_matches(found, next, names + !is_deep);
        }
    }
}

static int by_path(const void *first, const void *second)
{
    return strcmp(*(char *const *)first, *(char *const *)second);
}

GPtrArray *sources_matching(const char *folder, const char *pattern)
{
    GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) names = g_strsplit(pattern, G_DIR_SEPARATOR_S, 0);
    add_matches(found, g_path_is_absolute(pattern) ? G_DIR_SEPARATOR_S : folder, names);
    g_ptr_array_sort(found, by_path);
    return found;
}
