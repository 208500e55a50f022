/* The machine's own process does the work: see sim/search. */
#include "search.h"

#include "base/text.h"
#include "replay.h"
#include "report.h"
#include "report/display.h"

#include <inttypes.h>

enum { RETRACING_US = 30000000 };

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
        .patience = chosen[SETTING_PATIENCE],
        .workers = chosen[SETTING_JOBS],
        .shard = order->shard,
        .shards = order->shards,
        .is_brief = is_unoptimised && !chosen[SETTING_ATOMICITY],
        .atomicity = chosen[SETTING_ATOMICITY],
        .unreduced = chosen[SETTING_NO_REDUCTIONS],
    };
}

static void add_loop_bounds(exploration *search, const prepared_job *work)
{
    const search_job *job = work->job;
    for (size_t i = 0; i < job->progress.loop_count; i++) {
        const finding_access loop =
            replay_place(work->built, (job_access){.code = job->progress.loops[i]});
        exploration_add_bound(
            search,
            "The loop at %s:%u never ends by itself, so what it waits for comes within %" PRIu64
            " turns (--patience).",
            loop.file, loop.line, job->order.patience);
        g_free(loop.file);
    }
    if (job->progress.waits_for_ever) {
        exploration_add_bound(search,
                              "The firmware can go on waking for ever, so firings are put off, and "
                              "code is stalled, only in its first %" PRIu64 " sleeps (--patience).",
                              job->order.patience);
    }
    if (job->progress.never_returns) {
        exploration_add_bound(
            search,
            "`main` does not return within %d sleeps or the work limit, so each further "
            "schedule ends after %" PRIu64 " sleeps (--patience, or --until).",
            JOB_WAITS_MAX, JOB_HORIZON_FACTOR * job->order.patience);
    }
}

static char *describe_stop(const prepared_job *work)
{
    const search_job *job = work->job;
    if (job->progress.long_loop) {
        const finding_access loop =
            replay_place(work->built, (job_access){.code = job->progress.long_loop});
        g_autofree char *file = loop.file;
        return g_strdup_printf(
            "The loop at %s:%u may yet end, but it used up the work of a schedule "
            "(--work-limit)",
            file, loop.line);
    }
    if (job->progress.overflowed) {
        return g_strdup("The search met its limit of 8000 moves in a schedule, or of 4096 "
                        "findings; --interruptions or --until bounds it");
    }
    return g_strdup(job->progress.schedules >= job->order.schedules
                        ? "The count ran out (--schedules)"
                        : "The time ran out (--time)");
}

static void add_stop(exploration *search, const prepared_job *work)
{
    const uint64_t covered = work->job->progress.covered;
    g_autofree char *cause = describe_stop(work);
    const char *build = work->built->chip->is_unoptimised && !work->job->order.atomicity
                            ? " in the unoptimised build, which is searched second"
                            : "";
    if (covered) {
        exploration_add_bound(
            search, "%s%s. Every schedule with up to %" PRIu64 " interruption%s is searched.",
            cause, build, covered - 1, report_plural(covered - 1));
    } else {
        exploration_add_bound(search, "%s%s.", cause, build);
    }
}

static void add_order_bounds(exploration *search, const search_job *job)
{
    const job_order *order = &job->order;
    if (order->shards > 1) {
        exploration_add_bound(search, "This is shard %" PRIu64 " of %" PRIu64 " (--shard).",
                              order->shard ? order->shard : order->shards, order->shards);
    }
    if (job->progress.left_out) {
        exploration_add_bound(
            search, "A schedule has at most %" PRIu64 " interruption%s (--interruptions).",
            order->interruptions, report_plural(order->interruptions));
    }
    if (job->progress.stalled) {
        g_autofree char *time = text_duration(order->stall_us);
        exploration_add_bound(search, "At most %s passes while code runs (--stall).", time);
    }
}

static void add_bounds(exploration *search, const prepared_job *work)
{
    const search_job *job = work->job;
    if (search->outcome == SEARCH_STOPPED) {
        add_stop(search, work);
    }
    add_order_bounds(search, job);
    if (job->progress.withheld) {
        exploration_add_bound(search,
                              "A schedule has at most %" PRIu64 " preemption%s by an equal thread, "
                              "an alarm or a stimulus (--preemptions).",
                              job->progress.preemptions, report_plural(job->progress.preemptions));
    }
    if (work->until_us) {
        g_autofree char *time = text_duration(work->until_us);
        exploration_add_bound(search, "Each schedule ends at %s (--until).", time);
    }
    if (job->progress.moments) {
        exploration_add_bound(search,
                              "A firing comes at the start or the end of a sleep, or of declared "
                              "work; and as the only interruption at %" PRIu64 " moments between.",
                              job->progress.moments);
    } else if (job->progress.skipped_moments ||
               (job->progress.has_moments && job->progress.reads_clock)) {
        exploration_add_bound(
            search, "A firing comes only at the start or the end of a sleep, or of declared work.");
    }
    add_loop_bounds(search, work);
}

/* The failure first, then the triples by their place in the code. */
static int in_telling_order(const void *first, const void *second)
{
    const job_finding *one = first;
    const job_finding *other = second;
    for (size_t i = 0; i < 3; i++) {
        if (one->triple[i].code != other->triple[i].code) {
            return one->triple[i].code < other->triple[i].code ? -1 : 1;
        }
    }
    return memcmp(one->triple, other->triple, sizeof one->triple);
}

/* Each replay uses the job anew, so what the search left there is copied out first. */
static bool add_findings(exploration *search, prepared_job *work, GError **error)
{
    const search_job *job = work->job;
    const size_t count = job->progress.finding_count;
    const bool is_fewest = job->progress.is_fewest;
    g_autofree job_finding *all = g_memdup2(job->findings, (count + 1) * sizeof *all);
    g_autofree move *moves = g_memdup2(job->moves, (job->progress.move_count + 1) * sizeof *moves);
    qsort(all, count, sizeof *all, in_telling_order);
    for (size_t i = 0; i < count; i++) {
        finding *found = replay_confirm(work, all[i], moves, error);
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
    g_autoptr(prepared_job) work = prepared_job_new(test, built, order->work_limit,
                                                    order->chosen.values[SETTING_UNTIL], error);
    if (!work) {
        return NULL;
    }
    const search_job *job = work->job;
    put_order(work->job, order, built->chip->is_unoptimised);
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

    g_autoptr(exploration) search = exploration_new(test);
    *was_shared = job->progress.was_shared;
    search->schedules = job->progress.schedules;
    search->elapsed_us = job->progress.elapsed_us;
    search->outcome = job->progress.long_loop         ? SEARCH_STOPPED
                      : job->order.mode == JOB_SAMPLE ? SEARCH_SAMPLED
                      : job->progress.complete        ? SEARCH_EXHAUSTED
                                                      : SEARCH_STOPPED;
    if (!job->progress.finding_count || job->order.atomicity) {
        add_bounds(search, work);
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
