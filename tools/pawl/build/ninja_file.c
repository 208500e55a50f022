#include "ninja_file.h"

#include "base/cflags.h"
#include "base/text.h"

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

GString *ninja_file_of(const firmware *code, const target *chip)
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

static bool lacks_all(const GPtrArray *words, const char *banned, GError **error)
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

bool ninja_file_can_hold(const firmware *code, GError **error)
{
    return lacks_all(code->files, "\r\n|", error) && lacks_all(code->flags, "\r\n", error);
}
