#include "judge.h"

#include "explore/explorer.h"

/* `shown` is the test as reports name it. */
static result *play_steps(const judge *how, const scenario *test, const scenario *shown)
{
    g_autoptr(GError) error = NULL;
    const image *built = workshop_image(how->shop, &test->firmware, &error);
    g_autoptr(session) run =
        built ? session_play(test, built, &how->playing, how->listener, how->context, &error)
              : NULL;
    if (!run) {
        scenario_blame(shown, &error);
        return result_of_error(shown, error);
    }
    result *outcome = result_of_session(run);
    outcome->test = shown;
    return outcome;
}

/* Firmware that is searched up to a time need never end, so it is played up to that time too. */
static result *play(const judge *how, const scenario *test)
{
    if (test->script->len || !test->explore.is_given[SETTING_UNTIL]) {
        return play_steps(how, test, test);
    }
    g_autoptr(GArray) script = script_until(test->explore.values[SETTING_UNTIL]);
    scenario bounded = *test;
    bounded.script = script;
    return play_steps(how, &bounded, test);
}

static result *search(const judge *how, const scenario *test)
{
    if (how->shop->chip->lock_path) {
        g_autoptr(GError) error = g_error_new_literal(
            PAWL_ERROR, 0,
            "a real board cannot be searched; to play this scenario once there, name the targets "
            "that search it, as in `explore: {targets: [sim, pico2-model]}`");
        scenario_blame(test, &error);
        return result_of_error(test, error);
    }
    result *outcome = explorer_run(test, how->common);
    if (result_is_stopped(outcome)) {
        g_autofree char *bounds = outcome->report;
        outcome->report = g_strdup_printf(
            "%s: the search %s, and so proves nothing. In `explore`, give it more `time` or fewer "
            "`interruptions`, or name its `targets`.\n\n%s",
            test->path, outcome->search, bounds);
    }
    return outcome;
}

/* Takes both. Of two failures the search's is kept, as it comes with a story and a token. */
static result *worse_of(result *played, result *searched)
{
    const bool search_has_cause = searched->status != RESULT_PASSED && !result_is_stopped(searched);
    if (played->status > searched->status ||
        (!search_has_cause && played->status >= searched->status)) {
        played->search = g_steal_pointer(&searched->search);
        const bool has_caveats = played->status == RESULT_PASSED && searched->caveats;
        for (unsigned i = 0; has_caveats && i < searched->caveats->len; i++) {
            result_add_caveat(played, searched->caveats->pdata[i]);
        }
        result_free(searched);
        return played;
    }
    result_free(played);
    return searched;
}

result *judge_test(const judge *how, const scenario *test)
{
    if (test->error) {
        return result_of_error(test, test->error);
    }
    if (!test->asks_to_explore) {
        return play(how, test);
    }
    if (!settings_has_target(&test->explore, how->common->target)) {
        result *outcome = play(how, test);
        outcome->search = g_strdup("played once; it is searched on other targets");
        return outcome;
    }
    /* A search measures nothing. */
    if ((!how->needs_play && !test->limits->len) || how->shop->chip->lock_path) {
        return search(how, test);
    }
    result *played = play(how, test);
    display_finish(how->screen);
    return worse_of(played, search(how, test));
}
