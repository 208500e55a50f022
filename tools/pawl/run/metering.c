#include "metering.h"

#include "build/build_cache.h"

static result *play_on(const target *chip, const scenario *test, const session_options *playing,
                       GError **error)
{
    if (test->firmware.is_image) {
        set_error(error, "that needs the firmware's sources, or else an image built for it");
        return NULL;
    }
    /* The first build has shown its warnings. */
    g_autoptr(GString) warnings = g_string_new(NULL);
    g_auto(build_cache) cache = build_cache_new(chip);
    cache.warnings = warnings;
    const session_options unwatched = {.seed = playing->seed, .work_limit = playing->work_limit};
    const image *built = build_cache_image(&cache, &test->firmware, error);
    g_autoptr(session) run =
        built ? session_play(test, built, &unwatched, session_ignore, NULL, error) : NULL;
    return run ? result_of_session(run) : NULL;
}

static result *measure_elsewhere(const scenario *test, const session_options *playing,
                                 GError **error)
{
    g_autoptr(target) chip = target_load_measuring(error);
    if (!chip) {
        return NULL;
    }
    result *outcome = play_on(chip, test, playing, error);
    if (!outcome) {
        g_prefix_error(error, "`limits` are measured on the target `%s`: ", chip->name);
    } else if (outcome->status == RESULT_FAILED && !g_str_equal(outcome->kind, "limit")) {
        g_autofree char *report = outcome->report;
        outcome->report = g_strdup_printf(
            "%s\nThis was on the target %s, where the limits are measured.\n", report, chip->name);
    }
    return outcome;
}

result *metering_judge(const session *run, const session_options *playing)
{
    const scenario *test = run->test;
    result *played = result_of_session(run);
    if (played->status != RESULT_PASSED || !test->limits->len || run->built->chip->measures) {
        return played;
    }
    g_autoptr(GError) error = NULL;
    result *measured = measure_elsewhere(test, playing, &error);
    if (!measured) {
        g_prefix_error(&error, "%s:%u: ", test->path,
                       g_array_index(test->limits, limit_entry, 0).line);
        measured = result_of_error(test, error);
    }
    if (measured->status != RESULT_PASSED) {
        result_free(played);
        return measured;
    }
    g_array_unref(played->measures);
    played->measures = g_array_ref(measured->measures);
    played->measured_on = g_steal_pointer(&measured->measured_on);
    result_free(measured);
    g_autofree char *where = g_strdup_printf("The limits are measured on %s.", played->measured_on);
    result_add_caveat(played, where);
    return played;
}
