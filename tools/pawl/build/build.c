#include "build.h"

#include "base/cflags.h"
#include "base/program.h"
#include "base/text.h"
#include "target/freshness.h"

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

/* The user's flags follow the defaults, but for those that are meant for the other language. */
static void append_language_flags(GString *file, const GPtrArray *flags, const char *language)
{
    const bool is_cxx = g_str_equal(language, "c++");
    g_string_append_printf(file, "\n  flags = -x %s %s", language,
                           is_cxx ? "-std=gnu++17 -fno-exceptions -fno-rtti" : "-std=gnu11");
    for (unsigned i = 0; i < flags->len; i++) {
        char *flag = flags->pdata[i];
        if (cflags_suits(flag, is_cxx)) {
            append_arguments(file, "", &flag, 1);
        }
    }
    g_string_append_c(file, '\n');
}

static void append_own_link_flags(GString *file, const firmware *code, const target *chip)
{
    for (unsigned i = 0; i < code->flags->len; i++) {
        char *flag = code->flags->pdata[i];
        if (!cflags_is_plain(flag) && !(chip->is_unoptimised && g_str_has_prefix(flag, "-O"))) {
            append_arguments(file, "", &flag, 1);
        }
        /* No function of Pawl's takes or gives a float, so its library suits either convention. */
        if (g_str_equal(flag, "-mfloat-abi=hard")) {
            g_string_append(file, " -Wl,--no-warn-mismatch");
        }
    }
}

/* Each tool's output goes to a log, so that a warning shows on every run and not only the first. */
static GString *describe_build(const firmware *code, const target *chip)
{
    GString *file = g_string_new(NULL);
    g_string_printf(file, "# The compiler's digest is %s.\ncc = ", chip->compiler_digest);
    append_ninja(file, chip->compiler, "$");
    /* In its direct mode, ccache misses a new header that shadows another. */
    g_string_append(file, "\nrule compile\n  deps = gcc\n  depfile = $out.d\n"
                          "  command = CCACHE_NODIRECT=1 $cc");
    append_strv(file, "", chip->compile_flags);
    g_string_append(file, " $flags");
    g_string_append(file, chip->is_unoptimised ? " -O0" : ""); /* Whatever the user's flags say. */
    append_strv(file, "-I", chip->include_dirs);
    g_string_append(file, " -MD -MF $out.d $in >$out.log 2>&1");
    g_string_append(file, " -c -o $out\nrule link\n  command = $cc $in");
    append_strv(file, "", chip->link_flags);
    append_own_link_flags(file, code, chip);
    append_strv(file, "-T", chip->linker_scripts);
    append_arguments(file, "-Xlinker -R -Xlinker ", (char **)&code->linked_image,
                     code->linked_image != NULL);
    g_string_append(file, " -o $out >$out.log 2>&1\n");

    const unsigned own_count = code->files->len - (code->part_files ? code->part_files->len : 0);
    for (unsigned i = 0; i < code->files->len; i++) {
        g_string_append_printf(file, "build %u.o: compile", i);
        append_path(file, code->files->pdata[i]);
        append_language_flags(file, i < own_count ? code->flags : &(GPtrArray){0},
                              firmware_language(code->files->pdata[i]) ?: "c");
    }
    g_string_append(file, "build linked: link");
    for (unsigned i = 0; i < code->files->len; i++) {
        g_string_append_printf(file, " %u.o", i);
    }
    for (char **library = chip->libraries; *library; library++) {
        append_path(file, *library);
    }
    return g_string_append_c(file, '\n');
}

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
    g_autoptr(GString) description = describe_build(&linked, chip);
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

/* For messages of gcc and clang that do not name their cause. */
static const char *hint_for(const char *logs, const target *chip)
{
    if (g_regex_match_simple("jump to case label(.|\\n)*PAWL_AWAIT|from this indirect goto", logs,
                             0, 0)) {
        return "\nAn await gives up the stack, so no object may live across one. Make it a field "
               "of `self`, or close its scope with braces before the await.";
    }
    if (g_regex_match_simple("undefined reference to .(std::|vtable for __cxx|__cxa_|__gxx)", logs,
                             0, 0)) {
        return "\nThat needs the compiled part of the C++ library: add -lstdc++ to `cflags`.";
    }
    const bool is_for_arm = g_regex_match_simple(
        "Assembler messages|instruction mnemonic|register name|option .?.?.?-m|-mtune=", logs, 0,
        0);
    return is_for_arm && !*chip->emulator ? "\n`sim` builds for the host. For code that only a "
                                            "Cortex-M runs, use the target `m33`."
                                          : "";
}

static bool build_anew(const char *folder, FILE *lock, const firmware *code, const target *chip,
                       GError **error)
{
    /* By the file system's own clock. */
    struct stat began = {0};
    futimens(fileno(lock), NULL);
    fstat(fileno(lock), &began);

    g_autoptr(GString) description = describe_build(code, chip);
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
    if (!can_be_described(files, "\r\n|", error) || !can_be_described(code->flags, "\r\n", error)) {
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
