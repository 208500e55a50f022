#include "instruments.h"

#include <errno.h>
#include <glib/gstdio.h>

/* The option to blame, or null if there is none. */
static const char *option_of(const instruments *wanted)
{
    return wanted->sanitizes ? "--sanitize" : wanted->coverage_folder ? "--coverage" : NULL;
}

/* The objects go too, so that ninja writes the notes again for the builds still in use. */
static bool forget_build(const char *folder, GError **error)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_regex_match_simple("^[0-9]+\\.(o|gcno|gcda)$", name, 0, 0) && g_unlink(path) != 0) {
            return fail(error, "cannot remove %s: %s", path, g_strerror(errno));
        }
    }
    return listing != NULL;
}

/* Or a line would stay covered after its only test is gone. */
static bool forget_counts(const char *builds, GError **error)
{
    if (g_mkdir_with_parents(builds, 0777) != 0) {
        return fail(error, "cannot make %s: %s", builds, g_strerror(errno));
    }
    g_autoptr(GDir) listing = g_dir_open(builds, 0, error);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *folder = g_build_filename(builds, name, NULL);
        if (g_regex_match_simple("^[0-9a-f]{40}$", name, 0, 0) && !forget_build(folder, error)) {
            return false;
        }
    }
    return listing != NULL;
}

target *instruments_load_target(const instruments *wanted, const char *name, GError **error)
{
    if (!option_of(wanted)) {
        return target_load_as(name, wanted->is_release, error);
    }
    if (!g_str_equal(name, TARGET_DEFAULT) || wanted->is_release) {
        set_error(error, "pawl run: %s works only with --target sim", option_of(wanted));
        return NULL;
    }
    g_autofree char *variant = g_strconcat(name, wanted->sanitizes ? ".sanitize" : "",
                                           wanted->coverage_folder ? ".coverage" : "", NULL);
    g_autoptr(target) chip = target_load(variant, error);
    if (!chip) {
        return NULL;
    }
    if (wanted->coverage_folder) {
        /* The counts land beside the objects, so those must be where gcovr is sent. */
        g_autofree char *folder = g_canonicalize_filename(wanted->coverage_folder, NULL);
        chip->builds_dir = g_build_filename(folder, "pawl", NULL);
    }
    return g_steal_pointer(&chip);
}

void instruments_vet(const instruments *wanted, const GPtrArray *tests)
{
    const char *option = option_of(wanted);
    for (unsigned i = 0; option && i < tests->len; i++) {
        scenario *test = tests->pdata[i];
        if (!test->error && test->firmware.is_image) {
            set_error(&test->error,
                      "%s needs the firmware's sources, and this image is already built", option);
            scenario_blame(test, &test->error);
        }
    }
}

bool instruments_forget_counts(const target *chip, const GPtrArray *tests, GError **error)
{
    bool will_count = false;
    for (unsigned i = 0; i < tests->len; i++) {
        will_count |= !((const scenario *)tests->pdata[i])->error;
    }
    if (chip->builds_dir && will_count && !forget_counts(chip->builds_dir, error)) {
        g_prefix_error(error, "pawl run: --coverage: ");
        return false;
    }
    return true;
}
