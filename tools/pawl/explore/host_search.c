/* The search on the host. The firmware's own process does it: see sim/explore. */
#include "host_replay.h"

#include "../display.h"
#include "../text.h"
#include "report.h"

#include <inttypes.h>

enum { RETRACING_US = 30000000 };

typedef struct {
    const pawl_job *job;
    display screen;
} onlooker;

static void show_progress(const session *run, const pawl_message *message G_GNUC_UNUSED,
                          void *context)
{
    onlooker *watcher = context;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%" PRIu64 " schedules", watcher->job->news.schedules);
    if (watcher->job->news.covered > 1) {
        g_string_append_printf(text, ", all with up to %" PRIu64 " interruption%s",
                               watcher->job->news.covered - 1,
                               report_plural(watcher->job->news.covered - 1));
    }
    display_progress(&watcher->screen, run->test, text->str);
}

static void put_order(pawl_job *job, const search_order *order)
{
    const uint64_t *chosen = order->chosen.values;
    job->order = (typeof(job->order)){
        .mode = chosen[SETTING_RANDOM] ? PAWL_JOB_SAMPLE : PAWL_JOB_EXHAUST,
        .seed = order->seed,
        .time_us = chosen[SETTING_TIME],
        .schedules = chosen[SETTING_SCHEDULES],
        .interruptions = chosen[SETTING_INTERRUPTIONS],
        .preemptions = chosen[SETTING_PREEMPTIONS],
        .may_preempt_more = !order->chosen.is_given[SETTING_PREEMPTIONS],
        .stall_us = chosen[SETTING_STALL],
        .patience = chosen[SETTING_PATIENCE],
        .workers = chosen[SETTING_JOBS],
        .shard = order->shard,
        .shards = order->shards,
        .atomicity = chosen[SETTING_ATOMICITY],
        .unreduced = chosen[SETTING_NO_REDUCTIONS],
    };
}

static void add_loop_bounds(exploration *search, const host_job *work)
{
    const pawl_job *job = work->job;
    for (size_t i = 0; i < job->news.loop_count; i++) {
        const finding_access loop =
            host_access(work->built, (pawl_job_access){.code = job->news.loops[i]});
        exploration_add_bound(
            search,
            "The loop at %s:%u never ends by itself, so what it waits for comes within %" PRIu64
            " turns (--patience).",
            loop.file, loop.line, job->order.patience);
        g_free(loop.file);
    }
    if (job->news.waits_for_ever) {
        exploration_add_bound(search,
                              "The firmware can go on waking for ever, so firings are put off, and "
                              "code is stalled, only in its first %" PRIu64 " sleeps (--patience).",
                              job->order.patience);
    }
    if (job->news.never_returns) {
        exploration_add_bound(
            search,
            "`main` does not return within %d sleeps or the work limit, so each further "
            "schedule ends after %" PRIu64 " sleeps (--patience, or --until).",
            PAWL_JOB_WAITS_MAX, PAWL_JOB_HORIZON_FACTOR * job->order.patience);
    }
}

static void add_bounds(exploration *search, const host_job *work, const search_order *order)
{
    const pawl_job *job = work->job;
    const search_reach reach = {
        .covered = job->news.covered,
        .limit = job->news.overflowed ? "8000 moves in a schedule, or of 4096 "
                                        "findings; --interruptions or --until bounds it"
                                      : NULL,
        .left_out = job->news.left_out,
        .stalled = job->news.stalled,
    };
    explorer_add_bounds(search, order, reach);
    if (job->news.withheld) {
        exploration_add_bound(search,
                              "A schedule has at most %" PRIu64 " preemption%s by an equal thread, "
                              "an alarm or a stimulus (--preemptions).",
                              job->news.preemptions, report_plural(job->news.preemptions));
    }
    if (work->until_us) {
        g_autofree char *time = text_duration(work->until_us);
        exploration_add_bound(search, "Each schedule ends at %s (--until).", time);
    }
    if (job->news.moments) {
        exploration_add_bound(search,
                              "A firing comes at the start or the end of a sleep, or of declared "
                              "work; and as the only interruption at %" PRIu64 " moments between.",
                              job->news.moments);
    } else if (job->news.skipped_moments || (job->news.has_moments && job->news.reads_clock)) {
        exploration_add_bound(
            search, "A firing comes only at the start or the end of a sleep, or of declared work.");
    }
    add_loop_bounds(search, work);
}

/* The failure first, then the triples by their place in the code. */
static int in_telling_order(const void *first, const void *second)
{
    const pawl_job_finding *one = first;
    const pawl_job_finding *other = second;
    for (size_t i = 0; i < 3; i++) {
        if (one->triple[i].code != other->triple[i].code) {
            return one->triple[i].code < other->triple[i].code ? -1 : 1;
        }
    }
    return memcmp(one->triple, other->triple, sizeof one->triple);
}

/* Each replay uses the job anew, so what the search left there is copied out first. */
static bool add_findings(exploration *search, host_job *work, GError **error)
{
    const pawl_job *job = work->job;
    const size_t count = job->news.finding_count;
    const bool is_fewest = job->news.is_fewest;
    g_autofree pawl_job_finding *all = g_memdup2(job->findings, (count + 1) * sizeof *all);
    g_autofree pawl_move *moves = g_memdup2(job->moves, (job->news.move_count + 1) * sizeof *moves);
    qsort(all, count, sizeof *all, in_telling_order);
    for (size_t i = 0; i < count; i++) {
        finding *found = host_confirm(work, all[i], moves, error);
        if (!found) {
            return false;
        }
        found->is_fewest = is_fewest && !all[i].triple_step;
        exploration_add(search, found);
    }
    return true;
}

static exploration *search_once(const scenario *test, const image *built, const search_order *order,
                                bool *was_shared, GError **error)
{
    g_autoptr(host_job) work =
        host_job_new(test, built, order->work_limit, order->chosen.values[SETTING_UNTIL], error);
    if (!work) {
        return NULL;
    }
    const pawl_job *job = work->job;
    put_order(work->job, order);
    onlooker watcher = {job, display_new(true, false, 1)};
    g_autoptr(session) run =
        host_job_run(work, (session_options){0}, show_progress, &watcher, error);
    display_finish(&watcher.screen);
    display_clear(&watcher.screen);
    if (!run) {
        return NULL;
    }
    if (!job->news.has_ended) {
        result *failure = result_of_session(run);
        g_set_error(error, PAWL_ERROR, 0, "the search was lost, outside any schedule:\n%s",
                    failure->report ? g_strchomp(failure->report)
                                    : "the firmware exits before main");
        result_free(failure);
        return NULL;
    }

    g_autoptr(exploration) search = exploration_new(test);
    *was_shared = job->news.was_shared;
    search->schedules = job->news.schedules;
    search->elapsed_us = job->news.elapsed_us;
    search->outcome = job->order.mode == PAWL_JOB_SAMPLE ? SEARCH_SAMPLED
                      : job->news.complete               ? SEARCH_EXHAUSTED
                                                         : SEARCH_STOPPED;
    if (!job->news.finding_count || job->order.atomicity) {
        add_bounds(search, work, order);
    }
    return add_findings(search, work, error) ? g_steal_pointer(&search) : NULL;
}

/* Which of several failing schedules workers meet first is chance. So one worker then retraces the
   search, and its findings stand unless it runs out of time. */
static exploration *host_search(const scenario *test, const image *built, const search_order *order,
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

const explorer host_explorer = {"sim", "sim.explore", host_search, host_replay};
