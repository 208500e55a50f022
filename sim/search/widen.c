/* Takes a complete search beyond its bounds, one at a time. Each has a share of the effort, and
   leaves what it does not need to the next. The search stays complete wherever this breaks off.

   Effort is counted in steps, and spent by one process, so the result is the same on any host. */
#include "pass.h"

#include <glib.h>

enum {
    /* Firmware that ends is mostly a small test. */
    SHARE_OF_FINITE = 4,
    /* What a search without a horizon or steps may spend on preemptions, and on moments. */
    SPARE_STOPS = 200000,
    MOMENT_STOPS = 100000,
    MOMENT_INTERRUPTIONS_MAX = 3,
    MOMENT_GROWTH = 4,
    /* One more preemption costs at least so many times as much. */
    PREEMPTION_GROWTH = 3,
    HORIZON_MAX = JOB_WAITS_MAX / JOB_TAIL_FACTOR - 1,
    TURNS_MAX = 1 << 10,
};

static uint64_t last_work;

/* Gives the next way of widening that part of what is left. */
static bool allot(unsigned percent)
{
    search.work_bound = subject_work + (last_work - MIN(last_work, subject_work)) * percent / 100;
    return !search.shared->must_end && search.work_bound > subject_work;
}

static uint64_t work_left(void)
{
    return search.work_bound - MIN(search.work_bound, subject_work);
}

static bool has_horizon(void)
{
    return search.job->progress.horizon.waits;
}

static void prepare_passes(uint64_t stops)
{
    pass.bound = MIN(search.job->order.interruptions, INT32_MAX);
    pass.depth_bound = PASS_DEPTH_MAX;
    pass.stops_bound = stops;
    pass.is_shared = false;
    search.rules.preemptions = search_least_preemptions();
}

/* A lesson changes what the schedules are, and is no reason to give up. */
static bool complete_pass(void)
{
    for (uint64_t lessons = search.shared->lessons; !pass_until_sound();
         lessons = search.shared->lessons) {
        if (lessons == search.shared->lessons || !search_goes_on()) {
            return false;
        }
    }
    return true;
}

/* ---- Preemptions ---- */

static void allow_more_preemptions(void)
{
    job_progress *progress = &search.job->progress;
    prepare_passes(subject.has_steps || has_horizon() ? UINT64_MAX : SPARE_STOPS);
    pass.stops = 0;
    for (uint64_t cost = 0; progress->withheld && PREEMPTION_GROWTH * cost < work_left() &&
                            PREEMPTION_GROWTH * pass.stops < pass.stops_bound;) {
        const uint64_t start = subject_work;
        search.rules.preemptions = progress->preemptions + 1;
        if (!complete_pass()) {
            return;
        }
        pass_conclude();
        cost = subject_work - start;
    }
}

/* ---- Moments within a sleep, and time that passes between two readings of the clock ---- */

/* Returns into how many parts it has cut each sleep. */
static uint32_t try_finer_moments(void)
{
    uint32_t parts = 1;
    pass.stops_bound = MOMENT_STOPS;
    do {
        search.rules.moment_parts = job_has_use_for_moments(search.job) ? parts * MOMENT_GROWTH : 0;
        if (!complete_pass()) {
            break;
        }
        parts = MAX(search.rules.moment_parts, 1);
    } while (search.shared->omitted.has_coarse_moments && parts < MOMENT_PARTS_MAX);
    return parts;
}

static void try_moments(void)
{
    search_job *job = search.job;
    const uint64_t end = search.work_bound;
    prepare_passes(0);
    search.rules.preemptions = MAX(search.rules.preemptions, job->order.may_preempt_more);
    search.rules.offers_lags = true;
    const bool sees_time = job->progress.reads_clock || job->progress.has_ranges;
    const uint64_t most = MIN(pass.bound, sees_time ? MOMENT_INTERRUPTIONS_MAX : 1);
    for (pass.bound = 1; pass.bound <= most && !search.shared->must_end; pass.bound++) {
        search.work_bound = subject_work + (end - MIN(end, subject_work)) / (most - pass.bound + 1);
        const uint32_t parts = try_finer_moments();
        job->progress.moments = pass.bound == 1 ? parts - 1 : job->progress.moments;
        if (!search.shared->left_out) {
            break;
        }
    }
    if (!findings_failure()) {
        search.rules.moment_parts = 0;
        search.rules.offers_lags = false;
    }
}

/* ---- The horizon ---- */

static void widen_horizon(uint64_t preemptions)
{
    job_progress *progress = &search.job->progress;
    prepare_passes(UINT64_MAX);
    search.rules.preemptions = preemptions;
    const uint64_t most = progress->lifetime.waits_for_ever ? HORIZON_MAX : TURNS_MAX;
    for (uint64_t cost = 0; has_horizon() && search.patience < most && 2 * cost < work_left();) {
        const uint64_t start = subject_work, before = search.patience;
        schedule_set_patience(MIN((cost && 64 * cost < work_left() ? 4 : 2) * before, most));
        if (!complete_pass()) {
            search.patience = findings_failure() ? search.patience : before;
            return;
        }
        schedule_note_horizon();
        cost = subject_work - start;
    }
}

/* Preemptions cost the most, and the sweep has tried each further out. So the horizon gets furthest
   without them. */
static void widen_horizons(void)
{
    job_progress *progress = &search.job->progress;
    const bool drops_preemptions = search.job->order.may_preempt_more && progress->preemptions &&
                                   progress->lifetime.waits_for_ever && progress->has_preemptions;
    if (allot(drops_preemptions ? 30 : progress->lifetime.waits_for_ever ? 100 : 10)) {
        widen_horizon(search_least_preemptions());
    }
    if (drops_preemptions && allot(100)) {
        progress->preempted_us = progress->horizon.open_us;
        widen_horizon(0);
    }
}

/* ---- Single interruptions ---- */

static void sweep_further(void)
{
    unsigned level = subject.has_steps;
    while ((!subject.has_steps || search.job->progress.sweep.is_partial) && sweep(level, 1) &&
           search_goes_on() && (subject.has_steps || has_horizon())) {
        level++;
    }
}

/* Most firmware has no use for this, so it does not come out of the others' shares. */
static void sweep_long_timers(uint64_t effort)
{
    search.work_bound = subject_work + effort;
    sweep_far();
}

static void spend_effort(void)
{
    const job_order *order = &search.job->order;
    const job_progress *progress = &search.job->progress;
    const bool is_long = subject.has_steps || has_horizon();
    if (progress->withheld && order->may_preempt_more && (is_long || !order->is_brief) &&
        allot(is_long ? 35 : 100)) {
        allow_more_preemptions();
    }
    if ((job_has_use_for_moments(search.job) || progress->rereads_clock) && !order->is_brief &&
        allot(is_long ? 25 : 100)) {
        try_moments();
    }
    const bool has_timers_to_aim =
        progress->timer_count && progress->hardware_preempts && progress->stalled;
    if (subject.has_steps || !has_horizon() ? (subject.has_steps || has_timers_to_aim) && allot(100)
                                            : progress->lifetime.waits_for_ever && allot(45)) {
        sweep_further();
    }
    if (has_horizon()) {
        widen_horizons();
    }
}

/* A limit that the user has set is for both builds, so the first leaves half of it. */
static void keep_to_limits(uint64_t now_us)
{
    const job_order *order = &search.job->order;
    const uint64_t schedules = search.job->progress.schedules;
    const unsigned builds = order->is_brief ? 1 : 2;
    search.deadline_us =
        order->is_time_strict
            ? now_us + (search.deadline_us - MIN(search.deadline_us, now_us)) / builds
            : UINT64_MAX;
    search.schedules_bound = schedules + (search.schedules_bound - schedules) / builds;
}

void widen(void)
{
    search_job *job = search.job;
    const uint64_t start_us = search_clock_us();
    const bool is_finite = !subject.has_steps && !job->progress.lifetime.never_returns;
    keep_to_limits(start_us);
    conditions_try();
    const uint64_t effort = job->order.effort / (is_finite ? SHARE_OF_FINITE : 1) /
                            (job->order.is_brief ? SHARE_OF_BRIEF : 1);
    last_work = subject_work + effort;
    spend_effort();
    if (has_horizon() && job->progress.lifetime.never_returns &&
        (job->progress.has_long_timers || job->progress.has_tick) && !search.shared->must_end) {
        sweep_long_timers(effort / JOB_SHARE_OF_LONG_TIMERS);
    }
    if (findings_failure()) {
        /* The passes that counted had narrower bounds, or other conditions. */
        job->progress.covered = !job_has_conditions(&search.conditions);
    }
    job->progress.widening_us = search_clock_us() - start_us;
}
