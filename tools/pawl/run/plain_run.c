#include "plain_run.h"

#include "judge.h"

/* Before the target's name in a token. */
#define PREFIX "plain-"

enum { SEED, WORK_LIMIT, UNTIL_US, NUMBER_COUNT };

static uint64_t number_of(const token *word, unsigned index)
{
    return g_array_index(word->numbers, uint64_t, index);
}

static result *play(const scenario *test, const token *word, const replay_order *order)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(target) chip = target_load(word->target + strlen(PREFIX), &error);
    if (!chip) {
        return result_of_error(test, error);
    }
    g_auto(build_cache) cache = build_cache_new(chip);
    const judge how = {
        .playing = {.seed = number_of(word, SEED),
                    .work_limit = number_of(word, WORK_LIMIT),
                    .stream_events = order->stream_events,
                    .launch = {.debugger_commands = order->debugs ? launch_stop_in_main : NULL}},
        .cache = &cache,
        .listener = order->listener,
        .context = order->context,
    };
    return judge_play(&how, test, number_of(word, UNTIL_US));
}

static finding *finding_of(const result *failure, const token *word)
{
    finding *found = finding_of_result(failure);
    found->token = token_write(word);
    g_ptr_array_add(found->story, g_strdup("It fails in the plain run, as `pawl run` plays it."));
    return found;
}

void plain_run_check(exploration *search, const options *common, const settings *given)
{
    const scenario *test = search->test;
    if (!test->firmware_line || search->outcome >= SEARCH_FOUND) {
        return;
    }
    const settings chosen = settings_resolve(given, &test->explore, test->script->len);
    const bool is_other_asked =
        common->has_target && !common->is_release && !firmware_needs_machine(&test->firmware);
    g_autofree char *name = g_strconcat(PREFIX, is_other_asked ? common->target : search->target,
                                        common->is_release ? TARGET_RELEASE : NULL, NULL);
    g_autoptr(token) word = token_new(name);
    token_add(word, common->seed);
    token_add(word, common->work_limit);
    token_add(word, chosen.is_given[SETTING_UNTIL] ? chosen.values[SETTING_UNTIL]
                                                   : exploration_play_us(search));

    result *outcome = play(test, word, &(replay_order){.listener = session_ignore});
    if (outcome->status == RESULT_ERROR) {
        search->outcome = SEARCH_ERROR;
        search->error = g_strchomp(g_strdup(outcome->report));
    } else if (outcome->status == RESULT_FAILED) {
        exploration_add(search, finding_of(outcome, word));
    } else if (outcome->measured_on) {
        exploration_add_bound(search, "The limits are measured in the plain run, on %s.",
                              outcome->measured_on);
    }
    result_free(outcome);
}

bool plain_run_owns(const token *word)
{
    return g_str_has_prefix(word->target, PREFIX);
}

finding *plain_run_replay(const scenario *test, const token *word, const replay_order *order,
                          GError **error)
{
    if (word->numbers->len != NUMBER_COUNT) {
        token_set_foreign(error);
        return NULL;
    }
    result *outcome = test->error ? result_of_error(test, test->error) : play(test, word, order);
    finding *found = outcome->status == RESULT_FAILED ? finding_of(outcome, word) : NULL;
    if (outcome->status == RESULT_ERROR) {
        set_error(error, "%s", g_strchomp(outcome->report));
    } else if (!found) {
        token_set_misfit(error);
        scenario_blame(test, error);
    }
    result_free(outcome);
    return found;
}
