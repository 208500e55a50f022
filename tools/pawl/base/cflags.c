#include "cflags.h"

/* Each takes an argument, joined to it or as the next word. */
static const struct {
    const char *name;
    bool takes_path;
} options[] = {
    {"-D", false},      {"-U", false},      {"-I", true},       {"-L", true},
    {"-include", true}, {"-imacros", true}, {"-isystem", true}, {"-iquote", true},
};

static bool is_allowed(const char *flag, GError **error)
{
    if (flag[0] != '-') {
        return fail(error, "`%.60s` is no flag, as it does not start with `-`", flag);
    }
    if (g_str_has_prefix(flag, "-T") || g_str_has_prefix(flag, "-Wl,-T")) {
        return fail(error,
                    "`%.60s`: sources are linked with Pawl's script; to use your own, build an "
                    "image and name that as the firmware",
                    flag);
    }
    static const char *const outputs[] = {"-c", "-o", "-E", "-S", NULL};
    return !g_strv_contains(outputs, flag) ||
           fail(error, "`%s`: it is `pawl` that chooses what the compiler writes", flag);
}

/* Advances `word` past an argument that stands apart. */
static char *join_argument(char ***word, const char *folder, GError **error)
{
    const char *flag = **word;
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        if (!g_str_has_prefix(flag, options[i].name)) {
            continue;
        }
        const char *joined = flag + strlen(options[i].name);
        const char *argument = *joined ? joined : *++*word;
        if (!argument || !*argument) {
            set_error(error, "`%s` lacks its argument; put both in one string", flag);
            return NULL;
        }
        g_autofree char *path =
            options[i].takes_path ? g_canonicalize_filename(argument, folder) : NULL;
        const bool is_there = path && g_file_test(path, G_FILE_TEST_EXISTS);
        return g_strconcat(options[i].name, is_there ? path : argument, NULL);
    }
    return g_strdup(flag);
}

bool cflags_add(GPtrArray *flags, const char *text, const char *folder, GError **error)
{
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(text, NULL, &words, error)) {
        return false;
    }
    for (char **word = words; *word; word++) {
        char *flag = is_allowed(*word, error) ? join_argument(&word, folder, error) : NULL;
        if (!flag) {
            return false;
        }
        g_ptr_array_add(flags, flag);
    }
    return true;
}

char *cflags_quote(const char *flag)
{
    return strpbrk(flag, " \t\n\"'\\#") ? g_shell_quote(flag) : g_strdup(flag);
}

bool cflags_is_plain(const char *flag)
{
    return g_str_has_prefix(flag, "-D") || g_str_has_prefix(flag, "-I");
}

bool cflags_suits(const char *flag, bool is_cxx)
{
    const bool is_for_cxx = g_regex_match_simple(
        "^-std=\\w+\\+\\+|^-f(no-)?(rtti|threadsafe-statics|use-cxa-atexit|permissive)$", flag, 0,
        0);
    return is_cxx ? is_for_cxx || !g_str_has_prefix(flag, "-std=") : !is_for_cxx;
}
