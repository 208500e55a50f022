#include "target.h"

#include "base/installation.h"
#include "freshness.h"

void target_free(target *chip)
{
    g_free(chip->name);
    g_free(chip->build);
    g_free(chip->compiler);
    g_free(chip->compiler_digest);
    g_strfreev(chip->compile_flags);
    g_strfreev(chip->link_flags);
    g_strfreev(chip->include_dirs);
    g_strfreev(chip->libraries);
    g_strfreev(chip->linker_scripts);
    g_strfreev(chip->emulator);
    g_free(chip->lock_path);
    g_free(chip->debugger);
    g_strfreev(chip->debugger_flags);
    g_strfreev(chip->debugger_scripts);
    g_strfreev(chip->job_flags);
    g_strfreev(chip->own_dirs);
    g_free(chip->builds_dir);
    g_free(chip);
}

static char **get_list(GKeyFile *file, const char *group, const char *key)
{
    char **list = g_key_file_get_string_list(file, group, key, NULL, NULL);
    return list ? list : g_new0(char *, 1);
}

/* Installed paths are relative to the prefix, so that an installation can be moved. */
static char **get_paths(GKeyFile *file, const char *group, const char *key, const char *prefix)
{
    char **paths = get_list(file, group, key);
    for (char **path = paths; *path; path++) {
        g_autofree char *relative = *path;
        *path = g_canonicalize_filename(relative, prefix);
    }
    return paths;
}

/* Another way to build for a target, such as `m33.release`. */
static bool is_variant(const char *group)
{
    return strchr(group, '.');
}

static char **names_in(GKeyFile *file, target_choice choice)
{
    g_auto(GStrv) groups = g_key_file_get_groups(file, NULL);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_strv_builder_add(names, TARGET_DEFAULT);
    for (char **group = groups; *group; group++) {
        const bool is_board = g_key_file_get_boolean(file, *group, "is-board", NULL);
        if (!is_variant(*group) && !g_str_equal(*group, TARGET_DEFAULT) &&
            !(is_board && choice == TARGETS_SEARCHABLE)) {
            g_strv_builder_add(names, *group);
        }
    }
    return g_strv_builder_end(names);
}

static bool is_available(GKeyFile *file, const char *name, GError **error)
{
    if (!g_key_file_has_group(file, name)) {
        g_auto(GStrv) names = names_in(file, TARGETS_ALL);
        g_autofree char *all = g_strjoinv(", ", names);
        return fail(error, "pawl: unknown target `%s`; the targets are %s", name, all);
    }
    g_autofree char *plain_name = g_strndup(name, strcspn(name, "."));
    g_autofree char *lack = g_key_file_get_string(file, name, "lacks", NULL);
    return !lack || fail(error, "pawl: the target `%s` needs %s; install that and build Pawl again",
                         plain_name, lack);
}

static void choose_compiler(target *chip, GKeyFile *file)
{
    const char *name = chip->build;
    g_autofree char *variable = g_key_file_get_string(file, name, "compiler-variable", NULL);
    const char *chosen = g_getenv(variable);
    const bool is_chosen = chosen && *chosen;
    chip->compiler =
        is_chosen ? g_strdup(chosen) : g_key_file_get_string(file, name, "compiler", NULL);
    chip->compiler_digest = freshness_of_compiler(chip->compiler ?: "");
    const bool is_clang = is_chosen ? strstr(chosen, "clang") != NULL
                                    : g_key_file_get_boolean(file, name, "compiler-is-clang", NULL);
    chip->compile_flags = get_list(file, name, is_clang ? "clang-flags" : "gcc-flags");
}

static GKeyFile *read_targets(installation *home, GError **error)
{
    if (!installation_find(home, error)) {
        return NULL;
    }
    g_autoptr(GKeyFile) file = g_key_file_new();
    if (!g_key_file_load_from_dirs(file, "targets.ini",
                                   (const char *[]){home->folder, home->data, NULL}, NULL,
                                   G_KEY_FILE_NONE, error)) {
        g_prefix_error(error, "pawl: cannot read %s/targets.ini; install Pawl again: ", home->data);
        return NULL;
    }
    return g_steal_pointer(&file);
}

char **target_names(target_choice choice, GError **error)
{
    g_auto(installation) home = {0};
    g_autoptr(GKeyFile) file = read_targets(&home, error);
    return file ? names_in(file, choice) : NULL;
}

target *target_load(const char *name, GError **error)
{
    g_auto(installation) home = {0};
    g_autoptr(GKeyFile) file = read_targets(&home, error);
    if (!file || !is_available(file, name, error)) {
        return NULL;
    }
    target *chip = g_new0(target, 1);
    chip->name = g_strndup(name, strcspn(name, "."));
    chip->build = g_strdup(name);
    chip->is_release = strstr(name, TARGET_RELEASE);
    chip->is_unoptimised = g_str_has_suffix(name, TARGET_UNOPTIMISED);
    choose_compiler(chip, file);
    chip->link_flags = get_list(file, name, "link-flags");
    chip->include_dirs = get_paths(file, name, "include-dirs", home.prefix);
    chip->libraries = get_paths(file, name, "libraries", home.prefix);
    chip->linker_scripts = get_paths(file, name, "linker-scripts", home.prefix);
    chip->emulator = get_list(file, name, "emulator");
    if (*chip->emulator && strchr(*chip->emulator, '/')) {
        g_autofree char *own_program = *chip->emulator;
        *chip->emulator = g_canonicalize_filename(own_program, home.prefix);
    }
    chip->lock_path = g_key_file_get_string(file, name, "lock", NULL);
    chip->measures = g_key_file_has_key(file, name, "measures-with", NULL);
    chip->debugger = g_strdup(*chip->emulator ? "gdb-multiarch" : "gdb");
    chip->debugger_flags = get_list(file, name, "debugger-flags");
    chip->job_flags = get_list(file, name, "job-flags");
    chip->debugger_scripts = get_paths(file, name, "debugger-scripts", home.prefix);
    chip->own_dirs = get_paths(file, name, "own-dirs", home.prefix);
    return chip;
}

target *target_load_as(const char *name, bool is_release, GError **error)
{
    g_autoptr(target) checked = target_load(name, error);
    if (!checked || !is_release) {
        return g_steal_pointer(&checked);
    }
    if (!*checked->job_flags) {
        set_error(error, "pawl: --release needs a target whose steps are played from outside the "
                         "firmware: m33 or pico2-model");
        return NULL;
    }
    g_autofree char *build = g_strconcat(name, TARGET_RELEASE, NULL);
    return target_load(build, error);
}

void target_build_for_debugger(target *chip)
{
    g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
    g_strv_builder_addv(flags, (const char **)chip->compile_flags);
    g_strv_builder_add(flags, "-DPAWL_ROOMY_STACKS");
    g_strfreev(chip->compile_flags);
    chip->compile_flags = g_strv_builder_end(flags);
    chip->is_unoptimised = true;
}

char *target_searched_on(const char *name, GError **error)
{
    g_auto(installation) home = {0};
    g_autoptr(GKeyFile) file = read_targets(&home, error);
    char *other = file ? g_key_file_get_string(file, name, "searched-on", NULL) : NULL;
    if (other || !file) {
        return other;
    }
    g_autoptr(target) chip = target_load(name, error);
    if (chip && !*chip->job_flags) {
        set_error(error, "pawl: the target `%s` cannot be explored", name);
    }
    return chip && *chip->job_flags ? g_strdup(name) : NULL;
}

static bool is_on_path(const char *program)
{
    g_autofree char *path = program ? g_find_program_in_path(program) : NULL;
    return path;
}

bool target_has_its_programs(const target *chip)
{
    g_auto(GStrv) compiler = NULL;
    return g_shell_parse_argv(chip->compiler, NULL, &compiler, NULL) && is_on_path(*compiler) &&
           (!*chip->emulator || is_on_path(*chip->emulator));
}

target *target_load_measuring(GError **error)
{
    g_auto(installation) home = {0};
    g_autoptr(GKeyFile) file = read_targets(&home, error);
    if (!file) {
        return NULL;
    }
    g_auto(GStrv) names = g_key_file_get_groups(file, NULL);
    g_autoptr(GString) remedies = g_string_new(NULL);
    for (char **name = names; *name; name++) {
        g_autofree char *packages = g_key_file_get_string(file, *name, "measures-with", NULL);
        if (!packages || is_variant(*name)) {
            continue;
        }
        g_autoptr(target) chip = target_load(*name, NULL);
        if (chip && target_has_its_programs(chip)) {
            return g_steal_pointer(&chip);
        }
        g_string_append_printf(remedies, "; for `%s`, install Debian's %s%s", *name, packages,
                               chip ? "" : ", and build Pawl again");
    }
    set_error(error, "no target that can measure `limits` is installed%s", remedies->str);
    return NULL;
}
