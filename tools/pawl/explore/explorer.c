#include "explorer.h"

#include "../text.h"
#include "report.h"

#include <inttypes.h>

/* A tenth of a plain run's, as hooks make each block that much dearer. */
enum { DEFAULT_WORK_LIMIT = 100000000 };

static const explorer *const explorers[] = {&host_explorer, &qemu_explorer, &pico2_explorer};

const explorer *explorer_load(const char *target_name, target **chip, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(explorers); i++) {
        if (g_str_equal(explorers[i]->target, target_name)) {
            *chip = target_load(explorers[i]->build, error);
            return *chip ? explorers[i] : NULL;
        }
    }
    g_autoptr(target) known = target_load(target_name, error);
    if (known) {
        g_set_error(error, PAWL_ERROR, 0, "pawl: the target `%s` cannot be explored", target_name);
    }
    return NULL;
}

exploration *explorer_search(const explorer *way, const scenario *test, workshop *shop,
                             search_order order)
{
    g_autoptr(GError) error = test->error ? g_error_copy(test->error) : NULL;
    if (!error) {
        order.chosen = settings_resolve(&order.chosen, &test->explore, test->script->len);
        const image *built = workshop_image(shop, &test->firmware, &error);
        exploration *search = built ? way->search(test, built, &order, &error) : NULL;
        if (search) {
            return search;
        }
        scenario_blame(test, &error);
    }
    exploration *refused = exploration_new(test);
    refused->outcome = SEARCH_ERROR;
    refused->error = g_strdup(error->message);
    return refused;
}

static void add_stop(exploration *search, const search_order *order, search_reach reach)
{
    const bool is_counted_out = search->schedules >= order->chosen.values[SETTING_SCHEDULES];
    g_autofree char *cause = reach.limit
                                 ? g_strconcat("The search met its limit of ", reach.limit, NULL)
                                 : g_strdup(is_counted_out ? "The count ran out (--schedules)"
                                                           : "The time ran out (--time)");
    if (reach.covered) {
        exploration_add_bound(
            search, "%s. Every schedule with up to %" PRIu64 " interruption%s is searched.", cause,
            reach.covered - 1, report_plural(reach.covered - 1));
    } else {
        exploration_add_bound(search, "%s.", cause);
    }
}

void explorer_add_bounds(exploration *search, const search_order *order, search_reach reach)
{
    if (search->outcome == SEARCH_STOPPED) {
        add_stop(search, order, reach);
    }
    if (order->shards > 1) {
        exploration_add_bound(search, "This is shard %" PRIu64 " of %" PRIu64 " (--shard).",
                              order->shard ? order->shard : order->shards, order->shards);
    }
    if (reach.left_out) {
        exploration_add_bound(
            search, "A schedule has at most %" PRIu64 " interruption%s (--interruptions).",
            order->chosen.values[SETTING_INTERRUPTIONS],
            report_plural(order->chosen.values[SETTING_INTERRUPTIONS]));
    }
    if (reach.stalled) {
        g_autofree char *time = text_duration(order->chosen.values[SETTING_STALL]);
        exploration_add_bound(search, "At most %s passes while code runs (--stall).", time);
    }
}

static result *result_of_exploration(const exploration *search, const options *common)
{
    result *outcome = g_new(result, 1);
    *outcome = (result){.test = search->test,
                        .serial = g_string_new(NULL),
                        .measures = measures_new(),
                        .search = report_summary(search)};
    if (search->outcome <= SEARCH_SAMPLED) {
        for (unsigned i = 0; i < search->bounds->len; i++) {
            result_add_caveat(outcome, search->bounds->pdata[i]);
        }
        return outcome;
    }
    const finding *first = search->findings->len ? search->findings->pdata[0] : NULL;
    outcome->status = RESULT_FAILED;
    outcome->kind = first ? first->kind : RESULT_KIND_STOPPED;
    outcome->file = first ? g_strdup(first->file) : NULL;
    outcome->line = first ? first->line : 0;
    outcome->message =
        g_strdup(first ? first->message : "the search stopped before it was complete");
    outcome->report = report_details(search, common);
    return outcome;
}

result *explorer_run(const scenario *test, const options *common)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(target) chip = NULL;
    const explorer *way = explorer_load(common->target, &chip, &error);
    if (!way) {
        return result_of_error(test, error);
    }
    g_auto(workshop) shop = workshop_new(chip);
    g_autoptr(exploration) search = explorer_search(way, test, &shop, explorer_order(common));
    if (search->outcome == SEARCH_ERROR) {
        g_set_error_literal(&error, PAWL_ERROR, 0, search->error);
        return result_of_error(test, error);
    }
    return result_of_exploration(search, common);
}

search_order explorer_order(const options *common)
{
    return (search_order){
        .seed = common->seed,
        .work_limit = common->has_work_limit ? common->work_limit : DEFAULT_WORK_LIMIT,
        .shards = 1,
    };
}

finding *explorer_replay(const scenario *test, const token *word, const replay_order *order,
                         GError **error)
{
    if (test->error) {
        g_propagate_error(error, g_error_copy(test->error));
        return NULL;
    }
    g_autoptr(target) chip = NULL;
    const explorer *way = explorer_load(word->target, &chip, error);
    if (!way) {
        return NULL;
    }
    g_auto(workshop) shop = workshop_new(chip);
    const image *built = workshop_image(&shop, &test->firmware, error);
    finding *found = built ? way->replay(test, built, word, order, error) : NULL;
    if (!found) {
        scenario_blame(test, error);
    }
    return found;
}
