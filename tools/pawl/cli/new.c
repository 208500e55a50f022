/* pawl new */
#include "base/installation.h"
#include "base/text.h"
#include "commands.h"
#include "examples.h"

#include <errno.h>
#include <glib/gstdio.h>

static const struct {
    const char *original;
    const char *copy;
} files[] = {
    {"main.c", "main.c"},        {"lamp.yaml", "lamp.yaml"},
    {"README.md", "README.md"},  {"scenario.schema.json", "scenario.schema.json"},
    {"gitignore", ".gitignore"}, {"workflow.yml", ".github/workflows/firmware.yml"},
};

/* Beside the program in a build folder, or else in the installation. */
static char *find_originals(GError **error)
{
    g_auto(installation) home = {0};
    if (!installation_find(&home, error)) {
        return NULL;
    }
    g_autofree char *built = g_build_filename(home.folder, "starter", NULL);
    return g_file_test(built, G_FILE_TEST_IS_DIR) ? g_steal_pointer(&built)
                                                  : g_build_filename(home.data, "starter", NULL);
}

static bool has_room(const char *folder, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *path = g_build_filename(folder, files[i].copy, NULL);
        struct stat status;
        if (lstat(path, &status) == 0) {
            return fail(error, "%s already exists, so nothing was written; name another folder",
                        path);
        }
    }
    return true;
}

/* The path goes into `made` as soon as the file exists. */
static bool copy_file(const char *original, const char *path, GPtrArray *made, GError **error)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(original, &text, NULL, error)) {
        g_prefix_error(error, "install Pawl again: ");
        return false;
    }
    g_autofree char *parent = g_path_get_dirname(path);
    g_autoptr(FILE) file = g_mkdir_with_parents(parent, 0777) == 0 ? fopen(path, "wxe") : NULL;
    if (file) {
        g_ptr_array_add(made, g_strdup(path));
    }
    return (file && fputs(text, file) >= 0 && fflush(file) == 0) ||
           fail(error, "cannot write %s: %s", path, g_strerror(errno));
}

static bool make_project(const char *folder, GError **error)
{
    g_autofree char *originals = find_originals(error);
    g_autoptr(GPtrArray) made = g_ptr_array_new_with_free_func(g_free);
    bool is_good = originals && has_room(folder, error);
    for (size_t i = 0; is_good && i < G_N_ELEMENTS(files); i++) {
        g_autofree char *original = g_build_filename(originals, files[i].original, NULL);
        g_autofree char *path = g_build_filename(folder, files[i].copy, NULL);
        is_good = copy_file(original, path, made, error);
    }
    /* Half a project would be in the way of the next try. */
    for (unsigned i = 0; !is_good && i < made->len; i++) {
        g_unlink(made->pdata[i]);
    }
    return is_good;
}

static void print_next_steps(const char *folder)
{
    g_autofree char *path = g_strconcat(folder[0] == '-' ? "./" : "", folder, NULL);
    const bool is_plain = !path[strspn(path, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-/")];
    g_autofree char *word = is_plain ? g_strdup(path) : g_shell_quote(path);
    printf("Made a project. Try it:\n\n"
           "  cd %s\n"
           "  pawl run .\n"
           "  pawl run . --target qemu\n"
           "  pawl flash main.c --output firmware.uf2\n",
           word);
}

int command_new(char **arguments)
{
    g_auto(GStrv) folders = NULL;
    const GOptionEntry entries[] = {
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &folders, NULL, "FOLDER"},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context,
                                 "Makes a project: firmware, a scenario and a CI workflow. The\n"
                                 "folder may exist, but no file is ever overwritten.");
    g_option_context_set_description(context, examples_of(g_get_prgname()));
    g_option_context_add_main_entries(context, entries, NULL);

    g_autoptr(GError) error = NULL;
    g_auto(GStrv) words = g_strdupv(arguments);
    if (!g_option_context_parse_strv(context, &words, &error) ||
        !((folders && *folders[0] && !folders[1]) ||
          fail(&error, "name one folder, as in `pawl new lamp`")) ||
        !make_project(folders[0], &error)) {
        g_prefix_error(&error, "pawl new: ");
        return command_refuse(error, false);
    }
    print_next_steps(folders[0]);
    return command_end(EXIT_PASSED);
}
