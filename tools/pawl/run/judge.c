#include "judge.h"

#include "explore/explorer.h"
#include "metering.h"
#include "scenario/collect.h"

/* `shown` is the test as reports name it. */
static result *play_steps(const judge *how, const scenario *test, const scenario *shown)
{
    g_autoptr(GError) error = NULL;
    const image *built = build_cache_image(how->cache, &test->firmware, &error);
    g_autoptr(session) run =
        built ? session_play(test, built, &how->playing, how->listener, how->context, &error)
              : NULL;
    if (!run) {
        scenario_blame(shown, &error);
        return result_of_error(shown, error);
    }
    result *outcome = metering_judge(run, &how->playing);
    outcome->test = shown;
    return outcome;
}

static result *play_to_end(const judge *how, const scenario *test)
{
    result *outcome = play_steps(how, test, test);
    if (!g_strcmp0(outcome->kind, "livelock")) {
        g_autofree char *report = outcome->report;
        outcome->report =
            g_strconcat(report,
                        "\nIf the firmware is meant to run for ever, give the scenario `steps`, "
                        "or an end as in `explore: {until: 1s}`.\n",
                        NULL);
    }
    return outcome;
}

/* Firmware that is searched up to a time need never end, so it is played up to that time too. */
result *judge_play(const judge *how, const scenario *test, uint64_t until_us)
{
    if (test->script->len || !test->firmware_line) {
        return play_steps(how, test, test);
    }
    if (!until_us) {
        return play_to_end(how, test);
    }
    g_autoptr(GArray) script = script_until(until_us);
    scenario bounded = *test;
    bounded.script = script;
    return play_steps(how, &bounded, test);
}

static result *refuse_to_search_board(const scenario *test)
{
    g_autoptr(GError) error = g_error_new_literal(
        PAWL_ERROR, 0,
        "a real board cannot be searched; to play this scenario once there, name the targets "
        "that search it, as in `explore: {targets: [sim, pico2-model]}`");
    scenario_blame(test, &error);
    return result_of_error(test, error);
}

static result *search(const judge *how, const scenario *test, uint64_t *play_us)
{
    display_finish(how->screen);
    result *outcome = explorer_run(test, how->common, play_us);
    if (result_is_stopped(outcome)) {
        g_autofree char *bounds = outcome->report;
        outcome->report = g_strdup_printf(
            "%s: the search %s, and so proves nothing. In `explore`, give it more `time` or a "
            "bound, or name its `targets`.\n\n%s",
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

/* A scenario that is searched may use what only the machine has, such as assembly or resets. */
static result *play_searched(const judge *how, const scenario *test, uint64_t until_us)
{
    result *played = judge_play(how, test, until_us);
    const bool may_move =
        !test->targets && !how->common->has_target && !how->common->is_release && !how->needs_play;
    g_autoptr(target) machine =
        may_move && played->status == RESULT_ERROR ? target_load(TARGET_MACHINE, NULL) : NULL;
    if (!machine) {
        return played;
    }
    result_free(played);
    g_auto(build_cache) cache = build_cache_new(machine);
    judge moved = *how;
    moved.cache = &cache;
    played = judge_play(&moved, test, until_us);
    result_add_caveat(played, "It is played on `" TARGET_MACHINE "`, as `" TARGET_DEFAULT
                              "` cannot run it.");
    return played;
}

static result *judge_here(const judge *how, const scenario *test)
{
    const bool is_searched =
        test->asks_to_explore && settings_has_target(&test->explore, how->common->target);
    if (is_searched && how->cache->chip->lock_path) {
        return refuse_to_search_board(test);
    }
    const uint64_t until_us = test->explore.values[SETTING_UNTIL];
    if (!is_searched) {
        result *played = judge_play(how, test, until_us);
        played->search =
            test->asks_to_explore ? g_strdup("played once; it is searched on other targets") : NULL;
        return played;
    }
    uint64_t play_us = 0;
    result *searched = search(how, test, &play_us);
    return worse_of(play_searched(how, test, until_us ?: play_us), searched);
}

static result *judge_on(const char *name, const judge *how, const scenario *test)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(target) chip = target_load_as(name, how->common->is_release, &error);
    if (!chip) {
        scenario_blame(test, &error);
        return result_of_error(test, error);
    }
    if (how->playing.launch.debugger_commands) {
        target_build_for_debugger(chip);
    }
    g_auto(build_cache) cache = build_cache_new(chip);
    options common = *how->common;
    common.target = chip->name;
    judge moved = *how;
    moved.common = &common;
    moved.cache = &cache;
    result *outcome = judge_here(&moved, test);
    outcome->target = name;
    return outcome;
}

result *judge_test(const judge *how, const scenario *test)
{
    if (test->error) {
        return result_of_error(test, test->error);
    }
    const char *name = collect_target_of(test, how->common, false);
    return !name                                    ? result_of_skip(test)
           : g_str_equal(name, how->common->target) ? judge_here(how, test)
                                                    : judge_on(name, how, test);
}
