#include "explorer.h"

#include "migration.h"
#include "replay.h"
#include "report.h"
#include "search.h"

/* A tenth of a plain run's, as a search pays for it in many schedules. */
enum { DEFAULT_WORK_LIMIT = 100000000 };

#define NEEDED_PACKAGES "gcc-arm-none-eabi, picolibc-arm-none-eabi and libunicorn-dev"

void explorer_free(explorer *self)
{
    for (size_t i = 0; i < BUILD_COUNT && self->chips[i]; i++) {
        build_cache_clear(&self->caches[i]);
        target_free(self->chips[i]);
    }
    g_string_free(self->warnings, true);
    g_free(self);
}

static target *load_searching(const char *build, GError **error)
{
    g_autoptr(target) chip = target_load(build, error);
    if (chip && !*chip->job_flags) {
        token_set_foreign(error);
    } else if (chip && !target_has_its_programs(chip)) {
        set_error(error, "pawl: a search needs `%s` and Unicorn (Debian: " NEEDED_PACKAGES ")",
                  chip->compiler);
    } else {
        return g_steal_pointer(&chip);
    }
    return NULL;
}

explorer *explorer_new(const char *target_name, bool is_release, GError **error)
{
    g_autofree char *name = target_searched_on(target_name, error);
    g_autoptr(explorer) self = g_new0(explorer, 1);
    self->warnings = g_string_new(NULL);
    for (size_t i = 0; i < BUILD_COUNT; i++) {
        g_autofree char *build =
            g_strconcat(name, is_release ? TARGET_RELEASE : "",
                        i == BUILD_UNOPTIMISED ? TARGET_UNOPTIMISED : "", NULL);
        self->chips[i] = name ? load_searching(build, error) : NULL;
        if (!self->chips[i]) {
            return NULL;
        }
        self->caches[i] = build_cache_new(self->chips[i]);
    }
    return g_steal_pointer(&self);
}

static exploration *search_build(explorer *self, size_t build, const scenario *test,
                                 const search_order *order)
{
    g_autoptr(GError) error = test->error ? g_error_copy(test->error) : NULL;
    const image *built =
        error ? NULL : build_cache_image(&self->caches[build], &test->firmware, &error);
    exploration *search = built ? search_image(test, built, order, &error) : NULL;
    if (!search) {
        if (!test->error) {
            scenario_blame(test, &error);
        }
        search = exploration_new(test);
        search->outcome = SEARCH_ERROR;
        search->error = g_strdup(error->message);
    }
    search->target = g_strdup(self->chips[build]->name);
    return search;
}

/* The limits on time and schedules are for both builds together. An exhaustive search leaves the
   second what it does not need, and a random one half. */
static exploration *search_both(explorer *self, const scenario *test, search_order order)
{
    uint64_t *const time_us = &order.chosen.values[SETTING_TIME];
    uint64_t *const schedules = &order.chosen.values[SETTING_SCHEDULES];
    const uint64_t whole_us = *time_us, all_schedules = *schedules;
    if (order.chosen.values[SETTING_RANDOM]) {
        *time_us -= *time_us / 2;
        *schedules -= *schedules / 2;
    }
    exploration *search = search_build(self, BUILD_SHIPPED, test, &order);
    const uint64_t excused_us = order.chosen.is_given[SETTING_TIME] ? 0 : search->widening_us;
    *time_us = whole_us - MIN(whole_us - 1, search->elapsed_us - excused_us);
    order.known = search->lifetime;
    order.known_stops = search->stops;
    *schedules = all_schedules - MIN(all_schedules, search->schedules);
    if (search->outcome <= SEARCH_SAMPLED && (*schedules || search->outcome != SEARCH_SAMPLED)) {
        self->caches[BUILD_UNOPTIMISED].warnings = self->warnings;
        /* A plain `inline`, or an immediate operand of inline assembly, needs the optimiser. */
        if (build_cache_image(&self->caches[BUILD_UNOPTIMISED], &test->firmware, NULL)) {
            exploration_merge(search, search_build(self, BUILD_UNOPTIMISED, test, &order));
        } else {
            exploration_add_bound(search, "The source does not build without optimisation, so "
                                          "only the build that ships is searched.");
        }
    }
    return search;
}

exploration *explorer_search(explorer *self, const scenario *test, search_order order)
{
    if (test->error) {
        return search_build(self, BUILD_SHIPPED, test, &order);
    }
    order.chosen = settings_resolve(&order.chosen, &test->explore, test->script->len);
    /* Triples are about the source, which only the unoptimised build follows to the letter. */
    return test->firmware.is_image || order.chosen.values[SETTING_AS_SHIPPED]
               ? search_build(self, BUILD_SHIPPED, test, &order)
           : order.chosen.values[SETTING_ATOMICITY]
               ? search_build(self, BUILD_UNOPTIMISED, test, &order)
               : search_both(self, test, order);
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
        for (unsigned i = 0; i < search->waits->len; i++) {
            result_add_caveat(outcome, search->waits->pdata[i]);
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

result *explorer_run(const scenario *test, const options *common, uint64_t *play_us)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(explorer) searcher = explorer_new(common->target, common->is_release, &error);
    if (!searcher) {
        return result_of_error(test, error);
    }
    g_autoptr(exploration) search = explorer_search(searcher, test, explorer_order(common));
    *play_us = exploration_play_us(search);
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
    if (word->version < TOKEN_VERSION) {
        g_autoptr(token) renewed = migration_renew(test, word, error);
        finding *found = renewed ? explorer_replay(test, renewed, order, error) : NULL;
        if (found) {
            found->is_renewed = true;
        }
        return found;
    }
    g_autoptr(target) chip = load_searching(word->target, error);
    if (!chip) {
        return NULL;
    }
    g_auto(build_cache) cache = build_cache_new(chip);
    const image *built = build_cache_image(&cache, &test->firmware, error);
    finding *found = built ? replay_token(test, built, word, order, error) : NULL;
    if (!found) {
        scenario_blame(test, error);
    }
    return found;
}
