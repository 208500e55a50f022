#include "options.h"

#include "base/cflags.h"
#include "examples.h"
#include "target/declarations.h"
#include "target/target.h"

#include <signal.h>
#include <sys/prctl.h>

enum { MILLION = 1000000, DEFAULT_WORK_MILLIONS = 1000 };

void options_clear(options *common)
{
    g_strfreev(common->tests);
    g_free(common->target);
    g_clear_pointer(&common->compiler_flags, g_ptr_array_unref);
    g_clear_pointer(&common->declarations, g_ptr_array_unref);
}

/* Compilers take -DNAME, which GLib would read as a cluster of short options. */
static GStrv split_compiler_flags(char **arguments)
{
    g_autoptr(GStrvBuilder) split = g_strv_builder_new();
    for (; *arguments; arguments++) {
        const char *word = *arguments;
        if (g_str_equal(word, "--cflags") && arguments[1]) {
            g_strv_builder_add(split, word);
            word = *++arguments;
        } else if (cflags_is_plain(word) && word[2]) {
            g_strv_builder_add(split, word[1] == 'D' ? "-D" : "-I");
            word += 2;
        }
        g_strv_builder_add(split, word);
    }
    return g_strv_builder_end(split);
}

static bool read_number(const char *option, const char *text, uint64_t least, uint64_t most,
                        uint64_t *number, GError **error)
{
    if (text && !g_ascii_string_to_unsigned(text, 10, least, most, number, error)) {
        g_prefix_error(error, "%s: ", option);
        return false;
    }
    return true;
}

/* A broken installation is reported when a target is loaded. */
static char *describe_targets(void)
{
    g_auto(GStrv) names = target_names(TARGETS_ALL, NULL);
    g_autofree char *list = names ? g_strjoinv(", ", names) : NULL;
    return g_strdup_printf("Where to run: %s (default: " TARGET_DEFAULT
                           "; with --release, " TARGET_MACHINE ")",
                           list ?: "a target");
}

bool options_parse_none(char **arguments, const char *summary, GError **error)
{
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, summary);
    g_option_context_set_description(context, examples_of(g_get_prgname()));
    g_auto(GStrv) words = g_strdupv(arguments);
    if (!g_option_context_parse_strv(context, &words, error) ||
        (words[1] && !fail(error, "unexpected argument `%s`", words[1]))) {
        g_prefix_error(error, "%s: ", g_get_prgname());
        return false;
    }
    return true;
}

static void add_common(GOptionContext *context, GOptionEntry *entries, const char *const *listed)
{
    for (GOptionEntry *each = entries; listed && each->long_name; each++) {
        if (*each->long_name && !g_strv_contains(listed, each->long_name)) {
            each->flags |= G_OPTION_FLAG_HIDDEN;
        }
    }
    g_option_context_add_main_entries(context, entries, NULL);
}

bool options_parse(options *common, char **arguments, const char *summary, const GOptionEntry *own,
                   const char *const *listed, GError **error)
{
    g_auto(GStrv) defines = NULL;
    g_auto(GStrv) folders = NULL;
    g_auto(GStrv) cflags = NULL;
    g_autofree char *seed = NULL;
    g_autofree char *work_limit = NULL;
    gboolean ends_with_parent = false;
    g_autofree char *target_help = describe_targets();
    GOptionEntry entries[] = {
        {"target", 0, 0, G_OPTION_ARG_STRING, &common->target, target_help, "NAME"},
        {"release", 0, 0, G_OPTION_ARG_NONE, &common->is_release,
         "Build as for shipping: optimised as a whole, with no checks", NULL},
        {"define", 'D', 0, G_OPTION_ARG_FILENAME_ARRAY, &defines, "Define a macro for the firmware",
         "NAME[=VALUE]"},
        {"include-dir", 'I', 0, G_OPTION_ARG_FILENAME_ARRAY, &folders,
         "Search a folder for its headers", "FOLDER"},
        {"cflags", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &cflags,
         "Give the compiler and the linker more flags", "FLAGS"},
        {"seed", 0, 0, G_OPTION_ARG_STRING, &seed,
         "Pick the moments and choices of <pawl/test.h> (default: 1)", "N"},
        {"work-limit", 0, 0, G_OPTION_ARG_STRING, &work_limit,
         "Millions of instructions (sim: blocks) after which a loop is endless (default: 1000; "
         "in a search, 100)",
         "N"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &common->json, "Print one JSON object and nothing else",
         NULL},
        {"end-with-parent", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &ends_with_parent, NULL,
         NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &common->tests, NULL, "TEST..."},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, summary);
    g_option_context_set_description(context, examples_of(g_get_prgname()));
    g_option_context_add_main_entries(context, own, NULL);
    add_common(context, entries, listed);
    g_auto(declarations_given) declared = {0};
    g_autofree GOptionEntry *declaring = declarations_options(&declared);
    add_common(context, declaring, listed);

    *common = (options){.seed = 1,
                        .work_limit = DEFAULT_WORK_MILLIONS,
                        .declarations = g_ptr_array_new_with_free_func(g_free)};
    g_auto(GStrv) words = split_compiler_flags(arguments);
    if (!g_option_context_parse_strv(context, &words, error) ||
        !read_number("--seed", seed, 0, UINT64_MAX, &common->seed, error) ||
        !read_number("--work-limit", work_limit, 1, UINT32_MAX, &common->work_limit, error) ||
        !declarations_from_options(common->declarations, &declared, error) ||
        !(common->tests || fail(error, "name a scenario, a folder of them, or C files"))) {
        common->json = g_strv_contains((const char *const *)arguments, "--json");
        g_prefix_error(error, "%s: ", g_get_prgname());
        return false;
    }
    if (ends_with_parent) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
    }
    common->work_limit *= MILLION;
    common->has_work_limit = work_limit;
    common->has_target = common->target;
    if (!common->target) {
        common->target = g_strdup(common->is_release ? TARGET_MACHINE : TARGET_DEFAULT);
    }
    common->compiler_flags = g_ptr_array_new_with_free_func(g_free);
    for (char **define = defines; define && *define; define++) {
        g_ptr_array_add(common->compiler_flags, g_strconcat("-D", *define, NULL));
    }
    for (char **folder = folders; folder && *folder; folder++) {
        g_autofree char *absolute = g_canonicalize_filename(*folder, NULL);
        g_ptr_array_add(common->compiler_flags, g_strconcat("-I", absolute, NULL));
    }
    for (char **text = cflags; text && *text; text++) {
        if (!cflags_add(common->compiler_flags, *text, NULL, error)) {
            g_prefix_error(error, "%s: --cflags: ", g_get_prgname());
            return false;
        }
    }
    return true;
}
