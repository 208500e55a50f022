/* The machine's own process does the work: see sim/search. */
#include "search.h"

#include "bounds.h"
#include "coverage.h"
#include "replay.h"
#include "report.h"
#include "report/display.h"
#include "triples.h"

#include <inttypes.h>

enum { RETRACING_US = 30000000, MILLION = 1000000 };

typedef struct {
    const search_job *job;
    display screen;
} onlooker;

static void show_progress(const session *run, const pawl_message *message G_GNUC_UNUSED,
                          void *context)
{
    onlooker *watcher = context;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%" PRIu64 " schedules", watcher->job->progress.schedules);
    if (watcher->job->progress.covered > 1) {
        g_string_append_printf(text, ", all with up to %" PRIu64 " interruption%s",
                               watcher->job->progress.covered - 1,
                               report_plural(watcher->job->progress.covered - 1));
    }
    display_progress(&watcher->screen, run->test, text->str);
}

static void put_order(search_job *job, const search_order *order, bool is_unoptimised)
{
    const uint64_t *chosen = order->chosen.values;
    job->order = (job_order){
        .mode = chosen[SETTING_RANDOM] ? JOB_SAMPLE : JOB_EXHAUST,
        .seed = order->seed,
        .time_us = chosen[SETTING_TIME],
        .schedules = chosen[SETTING_SCHEDULES],
        .interruptions = chosen[SETTING_INTERRUPTIONS],
        .preemptions = chosen[SETTING_PREEMPTIONS],
        .may_preempt_more = !order->chosen.is_given[SETTING_PREEMPTIONS],
        .stall_us = chosen[SETTING_STALL],
        .may_stall_more = !order->chosen.is_given[SETTING_STALL] && !is_unoptimised,
        .effort = chosen[SETTING_EFFORT] * MILLION,
        .is_time_strict = order->chosen.is_given[SETTING_TIME],
        .keeps_stimuli_on_time = chosen[SETTING_ON_TIME],
        .uptime_us = chosen[SETTING_UPTIME],
        .has_typical_flash = chosen[SETTING_TYPICAL_FLASH],
        .has_end = chosen[SETTING_UNTIL],
        .known = order->known,
        .known_stops = order->known_stops,
        .patience = chosen[SETTING_PATIENCE],
        .workers = chosen[SETTING_JOBS],
        .shard = order->shard,
        .shards = order->shards,
        .is_brief = is_unoptimised && !chosen[SETTING_ATOMICITY],
        .atomicity = chosen[SETTING_ATOMICITY],
        .unreduced = chosen[SETTING_NO_REDUCTIONS],
    };
}

/* Each replay uses the job anew, so what the search left there is copied out first. */
static bool add_findings(exploration *search, prepared_job *work, GError **error)
{
    const search_job *job = work->job;
    const size_t count = job->progress.finding_count;
    const bool is_fewest = job->progress.is_fewest;
    g_autofree ranked_finding *all = triples_rank(work->built, job->findings, count);
    g_autofree move *moves = g_memdup2(job->moves, (job->progress.move_count + 1) * sizeof *moves);
    for (size_t i = 0; i < count; i++) {
        finding *found = replay_confirm(work, all[i].found, moves, error);
        if (!found) {
            return false;
        }
        found->is_fewest = is_fewest && !all[i].found.triple_step;
        found->harmless = all[i].harmless;
        exploration_add(search, found);
    }
    return true;
}

static exploration *search_once(const scenario *test, const image *built, const search_order *order,
                                bool *was_shared, GError **error)
{
    g_autoptr(prepared_job) work = prepared_job_new(test, built, order->work_limit,
                                                    order->chosen.values[SETTING_UNTIL], error);
    if (!work) {
        return NULL;
    }
    const search_job *job = work->job;
    put_order(work->job, order, built->chip->is_unoptimised);
    work->job->order.glances = built->is_foreign;
    onlooker watcher = {job, display_new(true, false, 1)};
    g_autoptr(session) run =
        prepared_job_run(work, (session_options){0}, show_progress, &watcher, error);
    display_finish(&watcher.screen);
    display_clear(&watcher.screen);
    if (!run) {
        return NULL;
    }
    if (!job->progress.has_ended) {
        result *failure = result_of_session(run);
        g_set_error(error, PAWL_ERROR, 0, "the search was lost, outside any schedule:\n%s",
                    failure->report ? g_strchomp(failure->report)
                                    : "the firmware exits before main");
        result_free(failure);
        return NULL;
    }

    /* The schedule in which that task hangs may be another shard's, which cannot tell. */
    if (order->shards > 1 && job->progress.needs_whole && !job->progress.finding_count) {
        search_order whole = *order;
        whole.shard = 0;
        whole.shards = 1;
        return search_once(test, built, &whole, was_shared, error);
    }

    g_autoptr(exploration) search = exploration_new(test);
    *was_shared = job->progress.was_shared;
    search->schedules = job->progress.schedules;
    search->elapsed_us = job->progress.elapsed_us;
    search->widening_us = job->progress.widening_us;
    search->stops = job->progress.stops;
    search->lifetime = job->progress.lifetime;
    if (!job->progress.finding_count || job->order.atomicity) {
        bounds_judge(search, work);
    }
    coverage_tell(search, work);
    if (search->outcome <= SEARCH_SAMPLED && !job->progress.finding_count &&
        !coverage_is_real(work, error)) {
        return NULL;
    }
    return add_findings(search, work, error) ? g_steal_pointer(&search) : NULL;
}

/* Which of several failing schedules workers meet first is chance. So one worker then retraces the
   search, and its findings stand unless it runs out of time. */
exploration *search_image(const scenario *test, const image *built, const search_order *order,
                          GError **error)
{
    bool was_shared;
    g_autoptr(exploration) first = search_once(test, built, order, &was_shared, error);
    if (!first || !was_shared || !first->findings->len) {
        return g_steal_pointer(&first);
    }
    search_order alone = *order;
    alone.chosen.values[SETTING_JOBS] = 1;
    alone.chosen.values[SETTING_TIME] = MIN(alone.chosen.values[SETTING_TIME], RETRACING_US);
    g_autoptr(exploration) retraced = search_once(test, built, &alone, &was_shared, error);
    if (!retraced) {
        return NULL;
    }
    first->elapsed_us = retraced->elapsed_us += first->elapsed_us;
    return retraced->findings->len >= first->findings->len ? g_steal_pointer(&retraced)
                                                           : g_steal_pointer(&first);
}
