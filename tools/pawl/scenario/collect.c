#include "collect.h"

#include <fts.h>
#include <sys/stat.h>

static bool is_scenario(const char *path)
{
    const char *extension = strrchr(path, '.');
    return extension &&
           (!g_ascii_strcasecmp(extension, ".yaml") || !g_ascii_strcasecmp(extension, ".yml"));
}

bool collect_is_source(const char *path)
{
    return is_scenario(path) || firmware_language(path);
}

static void add_bad_test(GPtrArray *tests, const char *path, const char *cause)
{
    scenario *test = scenario_new(path);
    set_error(&test->error, "%s: %s", path, cause);
    g_ptr_array_add(tests, test);
}

static int by_name(const FTSENT **first, const FTSENT **second)
{
    return strcmp((*first)->fts_name, (*second)->fts_name);
}

static void add_folder(GPtrArray *tests, char *folder)
{
    const unsigned before = tests->len;
    FTS *walk = fts_open((char *[]){folder, NULL}, FTS_LOGICAL | FTS_NOCHDIR, by_name);
    for (FTSENT *entry; walk && (entry = fts_read(walk));) {
        if (entry->fts_level > 0 && entry->fts_name[0] == '.') {
            fts_set(walk, entry, FTS_SKIP);
        } else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR) {
            add_bad_test(tests, entry->fts_path, g_strerror(entry->fts_errno));
        } else if (!S_ISDIR(entry->fts_statp->st_mode) && is_scenario(entry->fts_name)) {
            g_ptr_array_add(tests, scenario_read(entry->fts_path));
        }
    }
    if (walk) {
        fts_close(walk);
    }
    if (tests->len == before) {
        add_bad_test(tests, folder, "no tests here: the folder has no .yaml or .yml file");
    }
}

GPtrArray *collect_tests(char *const *arguments, const GPtrArray *flags)
{
    GPtrArray *tests = g_ptr_array_new_with_free_func((GDestroyNotify)scenario_free);
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    for (; *arguments; arguments++) {
        if (!g_file_test(*arguments, G_FILE_TEST_EXISTS)) {
            add_bad_test(tests, *arguments, "there is no such file or folder");
        } else if (g_file_test(*arguments, G_FILE_TEST_IS_DIR)) {
            add_folder(tests, *arguments);
        } else if (is_scenario(*arguments)) {
            g_ptr_array_add(tests, scenario_read(*arguments));
        } else {
            g_ptr_array_add(files, *arguments);
        }
    }
    if (files->len) {
        g_ptr_array_add(tests, scenario_of_firmware(files));
    }
    for (unsigned i = 0; i < tests->len; i++) {
        const scenario *test = tests->pdata[i];
        for (unsigned j = 0; j < flags->len; j++) {
            g_ptr_array_add(test->firmware.flags, g_strdup(flags->pdata[j]));
        }
    }
    return tests;
}
