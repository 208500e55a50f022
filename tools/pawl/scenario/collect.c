#include "collect.h"

#include "target/declarations.h"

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
        } else if (!S_ISDIR(entry->fts_statp->st_mode) && is_scenario(entry->fts_name) &&
                   !scenario_is_header(entry->fts_name)) {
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

static bool declares(const firmware *code, declared_kind kind)
{
    for (unsigned i = 0; i < code->declarations->len; i++) {
        if (declarations_value(code->declarations->pdata[i], kind)) {
            return true;
        }
    }
    return false;
}

void collect_add_options(scenario *test, const options *common)
{
    firmware *code = &test->firmware;
    g_ptr_array_extend(code->flags, common->compiler_flags, (GCopyFunc)(void *)g_strdup, NULL);
    g_ptr_array_extend(code->declarations, common->declarations, (GCopyFunc)(void *)g_strdup, NULL);
    if (!test->error && !code->is_foreign &&
        (declares(code, DECLARED_MODEL) || declares(code, DECLARED_CORE))) {
        set_error(&test->error, "models and a core are for an image from your own build; beside "
                                "sources, a model is one more file");
        scenario_blame(test, &test->error);
    } else if (!test->error && code->is_foreign && test->parts->len) {
        set_error(&test->error, "parts are wired to Pawl's drivers, which an image from your own "
                                "build does not have; give it `models` of its registers");
        scenario_blame(test, &test->error);
    }
}

GPtrArray *collect_tests(const options *common)
{
    GPtrArray *tests = g_ptr_array_new_with_free_func((GDestroyNotify)scenario_free);
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    char *const *first = common->tests;
    for (char **arguments = common->tests; *arguments; arguments++) {
        if (!g_file_test(*arguments, G_FILE_TEST_EXISTS)) {
            add_bad_test(tests, *arguments, "there is no such file or folder");
        } else if (g_file_test(*arguments, G_FILE_TEST_IS_DIR)) {
            add_folder(tests, *arguments);
        } else if (scenario_is_header(*arguments)) {
            continue; /* A shell's glob finds it beside the tests. */
        } else if (is_scenario(*arguments)) {
            g_ptr_array_add(tests, scenario_read(*arguments));
        } else {
            g_ptr_array_add(files, *arguments);
        }
    }
    if (*first && !tests->len && !files->len) {
        add_bad_test(tests, *first, "this is a header for scenarios to extend, and no test");
    }
    if (files->len) {
        g_ptr_array_add(tests, scenario_of_firmware(files));
    }
    for (unsigned i = 0; i < tests->len; i++) {
        collect_add_options(tests->pdata[i], common);
    }
    return tests;
}

/* Null if that one can take no part in what is asked. */
static const char *fitting_target(const char *name, bool is_release, bool searches)
{
    g_autofree char *machine = target_searched_on(name, NULL);
    if (!is_release) {
        return machine || !searches ? name : NULL;
    }
    return searches || !g_strcmp0(machine, name) ? g_intern_string(machine) : NULL;
}

const char *collect_target_of(const scenario *test, const options *common, bool searches)
{
    if (!test->targets || test->error) {
        return common->target;
    }
    if (!common->has_target) {
        const char *first = NULL;
        for (char **name = test->targets; *name && !first; name++) {
            first = fitting_target(*name, common->is_release, searches);
        }
        return first || !searches ? first : test->targets[0];
    }
    return g_strv_contains((const char **)test->targets, common->target) ? common->target : NULL;
}
