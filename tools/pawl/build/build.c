#include "build.h"

#include "base/program.h"
#include "base/text.h"
#include "hint.h"
#include "ninja_file.h"
#include "target/freshness.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <sys/file.h>

/* Where the player lies in the image, the parts' files follow the firmware's. The machine loads
   them by itself. The caller frees `files`. */
static firmware as_linked(const firmware *code, const target *chip, GPtrArray **files)
{
    *files = g_ptr_array_new();
    firmware linked = *code;
    linked.files = *files;
    linked.part_files = *chip->job_flags ? NULL : code->part_files;
    g_ptr_array_extend(*files, code->files, NULL, NULL);
    if (linked.part_files) {
        g_ptr_array_extend(*files, linked.part_files, NULL, NULL);
    }
    return linked;
}

char *build_key(const firmware *code, const target *chip)
{
    g_autoptr(GPtrArray) files = NULL;
    const firmware linked = as_linked(code, chip, &files);
    g_autoptr(GString) description = ninja_file_of(&linked, chip);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA1, description->str, -1);
}

static bool run_ninja(const char *folder, FILE *lock, const char *tool, char **output,
                      bool *succeeded, GError **error)
{
    if (!program_run(folder, WORDS("ninja", tool ? "-t" : "-k0", tool), fileno(lock), output,
                     succeeded, error)) {
        g_prefix_error(error, "building needs ninja (Debian: ninja-build): ");
        return false;
    }
    return true;
}

/* Empty if it is not there. */
static char *read_file(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *text;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

static void remove_file(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_unlink(path);
}

/* A part of one does no harm: it only agrees with less. */
static bool write_file(const char *folder, const char *name, const char *text, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, error);
}

static void append_log(GString *logs, const char *folder, const char *output)
{
    g_autofree char *name = g_strconcat(output, ".log", NULL);
    g_autofree char *log = read_file(folder, name);
    g_string_append(logs, log);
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
        append_log(logs, folder, "linked");
    }
    g_autofree char *here = g_get_current_dir();
    g_autofree char *prefix = g_strconcat(here, G_DIR_SEPARATOR_S, NULL);
    g_string_replace(logs, prefix, "", 0);
    return logs;
}

/* Returns whether the image is up to date. If not, it removes the objects that are not. */
static bool weed(const char *folder, const firmware *code, const target *chip)
{
    g_autofree char *listing = read_file(folder, "inputs");
    g_autofree char *then = read_file(folder, "digests");
    g_autoptr(GString) now = freshness_describe(folder, listing, code, chip, NULL);
    if (freshness_agree(then, now->str, "firmware")) {
        return true;
    }
    for (unsigned i = 0; i < code->files->len; i++) {
        g_autofree char *object = g_strdup_printf("%u.o", i);
        if (!freshness_agree(then, now->str, object)) {
            remove_file(folder, object);
        }
    }
    remove_file(folder, "linked");
    return false;
}

/* The image is replaced in one step, as another run may be starting it. */
static bool publish(const char *folder, GError **error)
{
    g_autofree char *linked = g_build_filename(folder, "linked", NULL);
    g_autofree char *path = g_build_filename(folder, "firmware", NULL);
    return g_rename(linked, path) == 0 ||
           fail(error, "cannot write %s: %s", path, g_strerror(errno));
}

static bool build_anew(const char *folder, FILE *lock, const firmware *code, const target *chip,
                       GError **error)
{
    /* By the file system's own clock. */
    struct stat began = {0};
    futimens(fileno(lock), NULL);
    fstat(fileno(lock), &began);

    g_autoptr(GString) description = ninja_file_of(code, chip);
    g_autofree char *output = NULL;
    g_autofree char *listing = NULL;
    bool is_built, is_listed;
    if (!write_file(folder, "build.ninja", description->str, error) ||
        !run_ninja(folder, lock, NULL, &output, &is_built, error) ||
        !run_ninja(folder, lock, "deps", &listing, &is_listed, error)) {
        return false;
    }
    if (!is_built) {
        remove_file(folder, "firmware");
    } else if (!publish(folder, error)) {
        return false;
    }
    /* Also after a failure, so that only the file at fault is compiled again. */
    g_autoptr(GString) digests = freshness_describe(folder, listing, code, chip, &began.st_mtim);
    if (!write_file(folder, "inputs", listing, error) ||
        !write_file(folder, "digests", digests->str, error)) {
        return false;
    }
    g_autoptr(GString) logs = is_built ? NULL : read_logs(folder, code);
    return is_built || fail(error, "the firmware does not build:\n%s%s",
                            g_strchomp(logs->len ? logs->str : output), hint_for(logs->str, chip));
}

/* The lock keeps two runs out of one folder. */
static bool build_locked(const char *folder, FILE *lock, const firmware *code, const target *chip,
                         GError **error)
{
    if (!lock || flock(fileno(lock), LOCK_EX) != 0) {
        return fail(error, "cannot build in %s: %s; XDG_CACHE_HOME chooses another place", folder,
                    g_strerror(errno));
    }
    return weed(folder, code, chip) || build_anew(folder, lock, code, chip, error);
}

char *build_firmware(const firmware *code, const target *chip, GString *warnings, GError **error)
{
    if (code->is_image) {
        return g_strdup(code->files->pdata[0]);
    }
    g_autoptr(GPtrArray) files = NULL;
    const firmware linked = as_linked(code, chip, &files);
    if (!ninja_file_can_hold(&linked, error)) {
        return NULL;
    }
    g_autofree char *key = build_key(code, chip);
    g_autofree char *cache = g_canonicalize_filename(g_get_user_cache_dir(), NULL);
    g_autofree char *folder = chip->builds_dir ? g_build_filename(chip->builds_dir, key, NULL)
                                               : g_build_filename(cache, "pawl", key, NULL);
    g_autofree char *lock_path = g_build_filename(folder, "lock", NULL);
    g_autoptr(FILE) lock = g_mkdir_with_parents(folder, 0777) == 0 ? fopen(lock_path, "ae") : NULL;
    if (!build_locked(folder, lock, &linked, chip, error)) {
        return NULL;
    }
    g_autoptr(GString) logs = read_logs(folder, &linked);
    g_string_append(warnings, logs->str);
    return g_build_filename(folder, "firmware", NULL);
}
