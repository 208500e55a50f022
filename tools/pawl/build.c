#include "build.h"

#include "text.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <sys/file.h>

static void append_ninja(GString *file, const char *text, const char *special)
{
    for (; *text; text++) {
        if (strchr(special, *text)) {
            g_string_append_c(file, '$');
        }
        g_string_append_c(file, *text);
    }
}

static void append_path(GString *file, const char *path)
{
    g_string_append_c(file, ' ');
    append_ninja(file, path, "$ :");
}

static void append_arguments(GString *file, const char *prefix, char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        g_autofree char *quoted = g_shell_quote(words[i]);
        g_string_append_printf(file, " %s", prefix);
        append_ninja(file, quoted, "$");
    }
}

static void append_strv(GString *file, const char *prefix, char **words)
{
    append_arguments(file, prefix, words, g_strv_length(words));
}

/* Each tool's output goes to a log, so that a warning shows on every run and not only the first. */
static GString *describe_build(const firmware *code, const target *chip)
{
    GString *file = g_string_new("cc = ");
    append_ninja(file, chip->compiler, "$");
    g_string_append(file, "\nrule compile\n  deps = gcc\n  depfile = $out.d\n  command = $cc");
    append_strv(file, "", chip->compile_flags);
    append_arguments(file, "", (char **)code->flags->pdata, code->flags->len);
    append_strv(file, "-I", chip->include_dirs);
    g_string_append(file, " -MD -MF $out.d -x c $in >$out.log 2>&1");
    if (chip->call_hooker) {
        g_string_append(file, " -S -o $out.s &&");
        append_arguments(file, "", &chip->call_hooker, 1);
        g_string_append(file, " hook-calls $out.s >>$out.log 2>&1 && $cc $out.s >>$out.log 2>&1");
    }
    g_string_append(file, " -c -o $out\nrule link\n  command = $cc $in");
    append_strv(file, "", chip->link_flags);
    append_strv(file, "-T", chip->linker_scripts);
    g_string_append(file, " -o $out >$out.log 2>&1\n");

    for (unsigned i = 0; i < code->files->len; i++) {
        g_string_append_printf(file, "build %u.o: compile", i);
        append_path(file, code->files->pdata[i]);
        if (chip->call_hooker) {
            g_string_append(file, " |");
            append_path(file, chip->call_hooker);
        }
        g_string_append_c(file, '\n');
    }
    g_string_append(file, "build firmware: link");
    for (unsigned i = 0; i < code->files->len; i++) {
        g_string_append_printf(file, " %u.o", i);
    }
    for (char **library = chip->libraries; *library; library++) {
        append_path(file, *library);
    }
    return g_string_append_c(file, '\n');
}

char *build_key(const firmware *code, const target *chip)
{
    g_autoptr(GString) description = describe_build(code, chip);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA1, description->str, -1);
}

static bool can_be_described(const GPtrArray *words, const char *banned, GError **error)
{
    for (unsigned i = 0; i < words->len; i++) {
        const char *word = words->pdata[i];
        if (strpbrk(word, banned)) {
            g_autofree char *quoted = text_quoted(word, strlen(word));
            return fail(error, "ninja cannot take a line break, or a `|` in a file's name: %s",
                        quoted);
        }
    }
    return true;
}

static bool run_ninja(const char *folder, const char *tool, char **output, bool *succeeded,
                      GError **error)
{
    const char *arguments[] = {"ninja", tool ? "-t" : "-k0", tool, NULL};
    int status;
    if (!g_spawn_sync(folder, (char **)arguments, NULL,
                      G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, output, NULL,
                      &status, error)) {
        g_prefix_error(error, "building needs ninja (Debian: ninja-build): ");
        return false;
    }
    *succeeded = status == 0;
    return true;
}

static bool changed_since(const char *path, const struct timespec *time)
{
    struct stat status;
    return stat(path, &status) == 0 &&
           (status.st_ctim.tv_sec != time->tv_sec ? status.st_ctim.tv_sec > time->tv_sec
                                                  : status.st_ctim.tv_nsec > time->tv_nsec);
}

static void remove_output(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_unlink(path);
}

/* Where the user's includes are looked for. */
static GHashTable *search_folders(const firmware *code)
{
    GHashTable *folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < code->files->len; i++) {
        g_hash_table_add(folders, g_path_get_dirname(code->files->pdata[i]));
    }
    for (unsigned i = 0; i < code->flags->len; i++) {
        const char *flag = code->flags->pdata[i];
        if (g_str_has_prefix(flag, "-I")) {
            g_hash_table_add(folders, g_strdup(flag + strlen("-I")));
        }
    }
    return folders;
}

/* Whether a new file may now be included in its place, by any tail of its path. */
static bool may_be_shadowed(const char *header, GHashTable *folders, const struct timespec *time)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, folders);
    for (void *folder; g_hash_table_iter_next(&each, &folder, NULL);) {
        for (const char *tail = header; (tail = strchr(tail + 1, '/'));) {
            g_autofree char *rival = g_strconcat(folder, tail, NULL);
            if (changed_since(rival, time)) {
                return true;
            }
        }
    }
    return false;
}

/* ninja goes by modification times, and so misses a file that an older one has replaced (mv, cp -p,
   an archive). A file's change time cannot be set back. */
static bool remove_stale_outputs(const char *folder, const firmware *code, const target *chip,
                                 const struct timespec *last_build, GError **error)
{
    g_autofree char *listing = NULL;
    bool succeeded;
    if (!run_ninja(folder, "deps", &listing, &succeeded, error)) {
        return false;
    }
    g_autoptr(GHashTable) folders = search_folders(code);
    const char *object = NULL;
    char *rest = listing;
    for (char *line; (line = strsep(&rest, "\n"));) {
        if (line[0] != ' ') {
            object = strsep(&line, ":");
        } else if (object && (changed_since(g_strchug(line), last_build) ||
                              may_be_shadowed(line, folders, last_build))) {
            remove_output(folder, object);
        }
    }
    for (char **library = chip->libraries; *library; library++) {
        if (changed_since(*library, last_build)) {
            remove_output(folder, "firmware");
        }
    }
    return true;
}

static void append_log(GString *logs, const char *folder, const char *output)
{
    g_autofree char *path = g_strdup_printf("%s/%s.log", folder, output);
    g_autofree char *log = NULL;
    if (g_file_get_contents(path, &log, NULL, NULL)) {
        g_string_append(logs, log);
    }
}

static GString *read_logs(const char *folder, const firmware *code)
{
    GString *logs = g_string_new(NULL);
    bool all_compiled = true;
    for (unsigned i = 0; i < code->files->len; i++) {
        g_autofree char *name = g_strdup_printf("%u.o", i);
        g_autofree char *object = g_build_filename(folder, name, NULL);
        append_log(logs, folder, name);
        all_compiled &= g_file_test(object, G_FILE_TEST_EXISTS);
    }
    if (all_compiled) {
        append_log(logs, folder, "firmware");
    }
    g_autofree char *here = g_get_current_dir();
    g_autofree char *prefix = g_strconcat(here, G_DIR_SEPARATOR_S, NULL);
    g_string_replace(logs, prefix, "", 0);
    return logs;
}

/* The lock keeps two runs out of one folder, and its time is when the last build began. */
static bool build_locked(const char *folder, FILE *lock, const firmware *code, const target *chip,
                         GError **error)
{
    g_autofree char *path = g_build_filename(folder, "build.ninja", NULL);
    struct stat last_build;
    if (!lock || flock(fileno(lock), LOCK_EX) != 0 || fstat(fileno(lock), &last_build) != 0) {
        return fail(error, "cannot build in %s: %s; XDG_CACHE_HOME chooses another place", folder,
                    g_strerror(errno));
    }
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_autoptr(GString) description = describe_build(code, chip);
        if (!g_file_set_contents(path, description->str, -1, error)) {
            return false;
        }
    } else if (!remove_stale_outputs(folder, code, chip, &last_build.st_mtim, error)) {
        return false;
    }
    futimens(fileno(lock), NULL);

    g_autofree char *output = NULL;
    bool succeeded;
    if (!run_ninja(folder, NULL, &output, &succeeded, error)) {
        return false;
    }
    g_autoptr(GString) logs = read_logs(folder, code);
    if (!succeeded) {
        return fail(error, "the firmware does not build:\n%s",
                    g_strchomp(logs->len ? logs->str : output));
    }
    fputs(logs->str, stderr);
    return true;
}

char *build_firmware(const firmware *code, const target *chip, GError **error)
{
    if (code->is_image) {
        return g_strdup(code->files->pdata[0]);
    }
    if (!can_be_described(code->files, "\r\n|", error) ||
        !can_be_described(code->flags, "\r\n", error)) {
        return NULL;
    }
    g_autofree char *key = build_key(code, chip);
    g_autofree char *cache = g_canonicalize_filename(g_get_user_cache_dir(), NULL);
    g_autofree char *folder = chip->builds_dir ? g_build_filename(chip->builds_dir, key, NULL)
                                               : g_build_filename(cache, "pawl", key, NULL);
    g_autofree char *lock_path = g_build_filename(folder, "lock", NULL);
    g_autoptr(FILE) lock = g_mkdir_with_parents(folder, 0777) == 0 ? fopen(lock_path, "ae") : NULL;
    return build_locked(folder, lock, code, chip, error)
               ? g_build_filename(folder, "firmware", NULL)
               : NULL;
}
