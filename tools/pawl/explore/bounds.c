#include "bounds.h"

#include "base/text.h"
#include "replay.h"
#include "report.h"

#include <inttypes.h>

static char *place_of(const prepared_job *work, uint32_t code)
{
    g_autoptr(GArray) places = locations_new();
    image_locate(work->built, code, places);
    if (!places->len) {
        image_locate_all(work->built, code, places);
    }
    const location *first = places->len ? &g_array_index(places, location, 0) : NULL;
    return first ? image_place(first->file, first->line) : g_strdup_printf("0x%08x", code);
}

/* ---- A search that has stopped ---- */

static char *describe_stop(const prepared_job *work)
{
    const search_job *job = work->job;
    if (job->progress.long_loop) {
        g_autofree char *place = place_of(work, job->progress.long_loop);
        return g_strdup_printf("The loop at %s may yet end, but it used up the work of a schedule "
                               "(--work-limit). If it is a delay that counts, shorten it for the "
                               "test. If it polls a clock, give --until",
                               place);
    }
    if (job->progress.overflowed) {
        return g_strdup("The search met its limit of 8000 moves in a schedule, or of 4096 "
                        "findings; --interruptions or --until bounds it");
    }
    return g_strdup(job->progress.schedules >= job->order.schedules
                        ? "The count ran out (--schedules)"
                        : "The time ran out (--time)");
}

static void add_acceptance(exploration *search, const char *key, const char *value)
{
    if (search->test->firmware_line) {
        exploration_add_bound(search,
                              "To accept that bound, give the scenario `explore: {%s: %s}`.", key,
                              value ?: "true");
    } else {
        exploration_add_bound(search, "To accept that bound, add `--%s%s%s`.", key,
                              value ? " " : "", value ?: "");
    }
}

static void add_stop(exploration *search, const prepared_job *work)
{
    const job_progress *progress = &work->job->progress;
    g_autofree char *cause = describe_stop(work);
    if (work->job->order.is_brief) {
        exploration_add_bound(
            search,
            "%s in the unoptimised build, which is searched second. The search of "
            "the build that ships is complete.",
            cause);
        add_acceptance(search, "as-shipped", NULL);
    } else if (progress->is_sweeping) {
        exploration_add_bound(search, "%s. Every schedule with its stimuli on time is searched.",
                              cause);
        add_acceptance(search, "on-time", NULL);
    } else if (progress->covered) {
        g_autofree char *count = g_strdup_printf("%" PRIu64, progress->covered - 1);
        exploration_add_bound(search,
                              "%s. Every schedule with up to %s interruption%s is searched.", cause,
                              count, report_plural(progress->covered - 1));
        add_acceptance(search, "interruptions", count);
    } else {
        exploration_add_bound(search,
                              "%s. Not even the schedules without an interruption are all "
                              "searched.",
                              cause);
    }
}

/* ---- Horizons ---- */

static void add_horizon(exploration *search, const prepared_job *work)
{
    const job_progress *progress = &work->job->progress;
    const job_horizon *horizon = &progress->horizon;
    if (horizon->waits && horizon->open_us != JOB_UNBOUNDED) {
        search->horizon_us = MAX(horizon->open_us, 1);
        g_autofree char *open = text_duration(horizon->open_us);
        g_autofree char *followed =
            horizon->followed_us == JOB_UNBOUNDED ? NULL : text_duration(horizon->followed_us);
        exploration_add_bound(search,
                              "The firmware can %s for ever. %s moment of the first %s is "
                              "searched, and each schedule "
                              "is followed to %s (--effort).",
                              followed ? "run" : "wait",
                              work->job->order.mode == JOB_SAMPLE ? "Any" : "Every", open,
                              followed ?: "its end");
    }
    if (progress->preempted_us && progress->preempted_us < search->horizon_us) {
        g_autofree char *time = text_duration(progress->preempted_us);
        exploration_add_bound(
            search, "Timers and ticks interrupt running code at every moment only in the first %s.",
            time);
    }
    if (search->horizon_us && progress->sweep.reach_us > search->horizon_us &&
        progress->sweep.tried) {
        g_autofree char *reach = text_duration(progress->sweep.reach_us);
        exploration_add_bound(
            search, "Up to %s, one interruption is tried at every place in the code.", reach);
    }
    if (progress->long_timers_us) {
        g_autofree char *reach = text_duration(progress->long_timers_us);
        exploration_add_bound(search,
                              "Up to %s, one interruption is tried in the code that timers of a "
                              "second or more start.",
                              reach);
    }
    for (size_t i = 0; i < progress->loop_count; i++) {
        g_autofree char *place = place_of(work, progress->loops[i]);
        exploration_add_bound(search,
                              "The loop at %s never ends by itself, so what it waits for comes "
                              "within %" PRIu64 " turns (--patience).",
                              place, horizon->waits ?: work->job->order.patience);
    }
}

static bool has_partial_sweep(const prepared_job *work)
{
    return work->played.script->len && work->job->progress.sweep.is_partial;
}

static void add_stimuli(exploration *search, const prepared_job *work)
{
    const job_sweep *sweep = &work->job->progress.sweep;
    if (sweep->stimuli && has_partial_sweep(work)) {
        exploration_add_bound(search,
                              "Each stimulus in turn is moved to every place in the code. Code "
                              "that runs again and again is met only some of those times, %" PRIu64
                              " in all (--effort).",
                              sweep->tried);
    } else if (sweep->stimuli > 1) {
        exploration_add_bound(search, "One stimulus at a time is moved far from its stated time.");
    }
}

/* ---- The bounds of the settings ---- */

static void add_preemptions(exploration *search, const search_job *job)
{
    const uint64_t count = job->progress.preemptions;
    if (!count && job->order.may_preempt_more) {
        exploration_add_bound(search, "An alarm, a stimulus or an equal thread preempts each place "
                                      "in the code, but not each time that it runs (--effort).");
    } else {
        exploration_add_bound(search,
                              "A schedule has at most %" PRIu64 " preemption%s by an equal thread, "
                              "an alarm or a stimulus (--preemptions).",
                              count, report_plural(count));
    }
}

static void add_order_bounds(exploration *search, const prepared_job *work)
{
    const search_job *job = work->job;
    const job_order *order = &job->order;
    if (order->shards > 1) {
        exploration_add_bound(search, "This is shard %" PRIu64 " of %" PRIu64 " (--shard).",
                              order->shard ? order->shard : order->shards, order->shards);
    }
    if (work->until_us) {
        g_autofree char *time = text_duration(work->until_us);
        exploration_add_bound(search, "Each schedule ends at %s (--until).", time);
    }
    if (job->progress.left_out) {
        exploration_add_bound(
            search, "A schedule has at most %" PRIu64 " interruption%s (--interruptions).",
            order->interruptions, report_plural(order->interruptions));
    }
    if (job->progress.stalled) {
        g_autofree char *time = text_duration(MAX(order->stall_us, job->progress.ticks_us));
        exploration_add_bound(search, "Running code is held up for at most %s (--stall).", time);
    }
    if (job->progress.withheld) {
        add_preemptions(search, job);
    }
    if (job->progress.withheld && job->progress.has_many_mishaps) {
        exploration_add_bound(search, "The scenario is long, so a power cut or a fault is tried at "
                                      "each place in the code, but not each time that it runs "
                                      "(--effort).");
    }
    if (job->progress.withheld_ranges) {
        const uint64_t count = job->progress.preemptions + 1;
        exploration_add_bound(search,
                              "In a schedule, all ranges of delays but %" PRIu64
                              " take their longest time (--effort).",
                              count);
    }
}

static void add_moments(exploration *search, const search_job *job)
{
    const job_progress *progress = &job->progress;
    const char *what = !progress->has_ranges   ? "A firing comes"
                       : progress->has_firings ? "A firing comes, and a range of delays ends,"
                                               : "A range of delays ends";
    if (progress->moments) {
        exploration_add_bound(search,
                              "%s at the start or the end of a sleep, or of declared work; and at "
                              "%" PRIu64 " moments between.",
                              what, progress->moments);
    } else if ((progress->has_firings || progress->has_ranges) &&
               (job_has_use_for_moments(job) ||
                (progress->skipped_moments && !search->horizon_us))) {
        exploration_add_bound(
            search, "%s only at the start or the end of a sleep, or of declared work.", what);
    }
}

static void add_conditions(exploration *search, const job_progress *progress)
{
    if (progress->is_paced_in_part) {
        exploration_add_bound(search, "With computations that take time, only some schedules are "
                                      "tried (--effort).");
    }
    if (progress->depends_on_uptime) {
        exploration_add_bound(search, "The test fails with any clock that starts late, so a wrap "
                                      "of 32-bit times is not tried.");
    }
}

static search_outcome outcome_of(const prepared_job *work)
{
    const job_order *order = &work->job->order;
    const job_progress *progress = &work->job->progress;
    if (progress->long_loop || (order->mode != JOB_SAMPLE && !progress->complete)) {
        return SEARCH_STOPPED;
    }
    const bool has_few_preemptions =
        progress->withheld && progress->preemptions < order->preemptions;
    return order->mode == JOB_SAMPLE ? SEARCH_SAMPLED
           : progress->horizon.waits || has_partial_sweep(work) || has_few_preemptions ||
                   progress->is_paced_in_part
               ? SEARCH_BOUNDED
               : SEARCH_EXHAUSTED;
}

void bounds_judge(exploration *search, const prepared_job *work)
{
    search->outcome = outcome_of(work);
    if (search->outcome == SEARCH_STOPPED) {
        add_stop(search, work);
    }
    add_horizon(search, work);
    add_order_bounds(search, work);
    add_stimuli(search, work);
    if (work->test->firmware.is_stripped && search->lifetime.never_returns) {
        exploration_add_bound(search, "The image has no symbols and never exits, so a task that "
                                      "hangs looks like any other that waits.");
    }
    if (work->job->progress.has_unwatched_heap) {
        exploration_add_bound(search,
                              "The optimiser has inlined the allocator, so misuse of the heap "
                              "is not seen. Build its file without -flto.");
    }
    add_moments(search, work->job);
    add_conditions(search, &work->job->progress);
}
