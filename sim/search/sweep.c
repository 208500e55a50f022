/* Goes through all the windows of one level. */
#include "sweep.h"

#include "seen.h"
#include "support/process.h"
#include "workers.h"

enum {
    HOLD_OF_FIRST = 2048, /* The first stimulus of each kind waits for code that seldom runs. */
    FIRINGS_AHEAD_MAX = 3,
    LEVEL_MAX = 12,
    SHARED_STATES = 1 << 20,
};

sweep_state sweeper;

/* Shards take the windows in turn, and their workers whichever is still free. */
static void claim_and_sweep(window span)
{
    const job_order *order = &search.job->order;
    const uint64_t number = sweeper.windows++;
    if (number % order->shards != order->shard) {
        return;
    }
    if (sweeper.next_own_window <= number / order->shards) {
        sweeper.next_own_window =
            __atomic_add_fetch(&sweeper.tally->windows_taken, 1, __ATOMIC_RELAXED);
    }
    if (sweeper.next_own_window == number / order->shards + 1) {
        sweep_window(span);
    }
}

static void sweep_stimuli(void)
{
    g_autoptr(GHashTable) kinds = g_hash_table_new(NULL, NULL);
    uint64_t loosened = 0;
    for (move_offer offer; reach_offer(&offer);) {
        subject_stimulus next;
        if (loosened <= subject.stimuli && subject_can_loosen(&next)) {
            loosened = subject.stimuli + 1;
            const bool is_first = !next.is_bounce && count(kinds, next.kind) == 1;
            const uint64_t least = is_first ? HOLD_OF_FIRST : HOLD;
            claim_and_sweep(
                (window){.is_loose = true,
                         .due_us = next.due_us,
                         .waits = MIN(MAX(scaled(HOLD), least), WINDOW_MAX),
                         .waits_beyond = least,
                         .is_ranged = next.is_ranged,
                         .last_edges_us = {next.last_edges_us[0], next.last_edges_us[1]},
                         .is_bounce = next.is_bounce});
        }
        /* A sleep may end in a stimulus, and the next must also meet what that one sets off. */
        const bool may_loosen = loosened <= subject.stimuli || subject.stop == STOP_IDLE;
        search.rules.point_filter = may_loosen ? ALL_POINTS : NO_POINTS;
        schedule_take(offered_move(&offer, 0), false);
    }
}

/* Code may run only once a firing has come. Returns false if none can. */
static bool fire_at_first_sleep(void)
{
    for (move_offer offer; subject.waits <= search.patience && reach_offer(&offer);) {
        const bool fires = subject.stop == STOP_IDLE && subject_is_owed_firing();
        const bool interrupts = fires && !offer.is_free;
        schedule_take(offered_move(&offer, interrupts), interrupts);
        if (fires) {
            return true;
        }
    }
    return false;
}

static void sweep_firings(void)
{
    const uint64_t most = MIN(search.job->order.interruptions - 1, FIRINGS_AHEAD_MAX);
    for (uint64_t ahead = 0; ahead <= most && goes_on() && (!ahead || fire_at_first_sleep());
         ahead++) {
        const uint64_t waits =
            search.conditions.uptime_us ? HOLD : scaled(WINDOW_OF_PLAIN) >> ahead;
        claim_and_sweep((window){.due_us = search.carry_us, .waits = MIN(waits, WINDOW_MAX)});
    }
}

/* Returns false if the schedule ends first. */
static bool run_to_sleep(void)
{
    schedule_run_quietly();
    for (move_offer offer; reach_offer(&offer); schedule_take(offered_move(&offer, 0), false)) {
        if (subject.stop == STOP_IDLE && offered_move(&offer, 0).kind == MOVE_NONE) {
            return true;
        }
    }
    return false;
}

static void sweep_drift(void)
{
    begin_schedule();
    if (search.job->order.stall_us && run_to_sleep()) {
        stop_where_moves_are();
        schedule_take((move){subject.step, MOVE_DRIFT, 0}, false);
        claim_and_sweep(
            (window){.waits = MIN(scaled(WINDOW_OF_PLAIN), WINDOW_MAX), .is_further = true});
    }
}

/* The firmware may fail for want of stimuli. */
static void sweep_beyond_scenario(void)
{
    const window beyond = {.waits_beyond = WINDOW_OF_PLAIN,
                           .is_aimed = true,
                           .is_endless = true,
                           .is_tentative = true,
                           .is_further = true};
    begin_schedule();
    if (search.job->order.stall_us && run_to(&beyond, sweeper.last_sleep_step) &&
        subject.stop == STOP_IDLE) {
        schedule_take((move){subject.step, MOVE_DRIFT, 0}, false);
        claim_and_sweep(beyond);
    }
}

/* The firmware may fail for another phase, as when it counts edges up to some instant. */
static void sweep_edges(void)
{
    begin_schedule();
    claim_and_sweep((window){.due_us = search.carry_us,
                             .waits = MIN(scaled(WINDOW_OF_PLAIN), WINDOW_MAX),
                             .is_of_edges = true,
                             .is_tentative = true,
                             .is_further = true});
}

static bool fires_first, follows_to_next_turn;

/* Just to run costs a small part of what a survey does, so this reaches much further. */
static void sweep_long_timers(unsigned worker G_GNUC_UNUSED)
{
    job_progress *progress = &search.job->progress;
    const uint64_t first_work = subject_work;
    uint64_t last_us = progress->preempted_us ?: progress->horizon.open_us;
    sweeper.windows = sweeper.next_own_window = 0;
    begin_schedule();
    while (fires_first && fire_at_first_sleep()) {
    }
    for (uint64_t waits = 1; run_to_sleep(); waits++) {
        const uint64_t now_us = subject_time_us() + 1;
        const uint64_t deadline_us = subject_far_deadline_us(last_us);
        const __uint128_t cost = (__uint128_t)(subject_work - first_work) * deadline_us / now_us;
        if (waits > WINDOW_OF_PLAIN && first_work + cost > search.work_bound) {
            return;
        }
        if (deadline_us - now_us < now_us / waits * WINDOW_OF_LONG_TIMER / 4) {
            claim_and_sweep(
                (window){.due_us = deadline_us,
                         .least_tail = follows_to_next_turn ? waits + WINDOW_OF_LONG_TIMER : 0,
                         .waits = WINDOW_OF_LONG_TIMER,
                         .is_further = true});
            last_us = deadline_us;
            progress->long_timers_us = MAX(goes_on() ? last_us : 0, progress->long_timers_us);
            schedule_run_quietly();
        }
        const bool renews = subject.waits >= WINDOW_MAX;
        schedule_take((move){subject.step, renews ? MOVE_RENEW : MOVE_NONE, 0}, false);
    }
}

static void sweep_carry(void)
{
    begin_schedule();
    if (!subject.has_steps) {
        sweep_firings();
        return;
    }
    claim_and_sweep((window){.due_us = search.carry_us, .waits = HOLD, .waits_beyond = HOLD});
    if (!search.job->order.keeps_stimuli_on_time) {
        sweep_stimuli();
    }
}

static void sweep_windows(unsigned worker G_GNUC_UNUSED)
{
    const search_job *job = search.job;
    const bool is_worn = search.conditions.flags & JOB_WORN;
    sweeper.windows = sweeper.next_own_window = 0;
    if (sweeper.has_edges && !job->order.keeps_stimuli_on_time && !is_worn) {
        sweep_edges();
    }
    if (search.conditions.uptime_us) {
        sweep_carry();
        return;
    }
    begin_schedule();
    if (is_worn) {
        sweep_stimuli();
        return;
    }
    if (!subject.has_steps) {
        sweep_firings();
        if (job->progress.lifetime.never_returns && !job->order.unreduced) {
            sweep_drift();
        }
        return;
    }
    if (job->progress.withheld && !job->progress.preemptions && job->order.may_preempt_more) {
        claim_and_sweep((window){.waits = JOB_UNBOUNDED});
    }
    /* What the firmware has saved by the end is the least like a fresh start. */
    if (search.rules.bounds_mishaps && !job->order.is_brief) {
        claim_and_sweep((window){.due_us = sweeper.end_us,
                                 .waits = JOB_UNBOUNDED,
                                 .picks_repeats = true,
                                 .is_further = true});
    }
    if (!job->order.keeps_stimuli_on_time) {
        sweep_stimuli();
    }
    if (job->progress.hardware_preempts && !sweeper.level && !job->order.has_end &&
        !job->order.unreduced) {
        sweep_beyond_scenario();
    }
}

static void measure_scenario(void)
{
    uint64_t since_us = sweeper.longest_gap_us = sweeper.stimuli = 0;
    begin_schedule();
    schedule_run_quietly();
    for (move_offer offer; reach_offer(&offer);) {
        sweeper.last_sleep_step = subject.stop == STOP_IDLE ? subject.step : 0;
        schedule_take(offered_move(&offer, 0), false);
        sweeper.end_us = subject_time_us();
        sweeper.longest_gap_us = MAX(sweeper.longest_gap_us, sweeper.end_us - since_us);
        since_us = sweeper.stimuli == subject.stimuli ? since_us : sweeper.end_us;
        sweeper.stimuli = subject.stimuli;
    }
}

static void sweep_until_sound(void (*sweep_part)(unsigned worker), unsigned level, unsigned workers)
{
    sweeper.tally = sweeper.tally ?: process_reserve_shared(sizeof *sweeper.tally);
    sweeper.level = level;
    search.rules.preemptions = search_most_preemptions();
    search.rules.offers_lags = true;
    sweeper.end_us = JOB_UNBOUNDED;
    sweeper.lessons = UINT64_MAX;
    uint64_t surprises;
    do {
        /* A surprise adds places to land, and leaves the tails that were followed as they are. */
        if (sweeper.lessons != search.shared->lessons) {
            seen_reset(workers > 1 ? SHARED_STATES : 0, workers > 1);
            *sweeper.tally = (sweep_tally){0};
        }
        surprises = subject_surprises();
        sweeper.lessons = search.shared->lessons;
        if (subject.has_steps) {
            measure_scenario();
        }
        *sweeper.tally = (sweep_tally){.has_more = sweeper.tally->has_more};
        sweeper.has_edges = search.job->progress.has_edges;
        workers_run(workers, sweep_part);
    } while (search_goes_on() && (!goes_on() || surprises != subject_surprises()));
    search.rules.offers_lags = false;
}

void sweep_far(void)
{
    if (search.job->order.interruptions) {
        sweep_until_sound(sweep_long_timers, 0, 1);
    }
    if (search.job->progress.ends_late && search_goes_on()) {
        fires_first = true;
        sweep_until_sound(sweep_long_timers, 0, 1);
    }
    /* What a race does to a rare job may show only when that runs again. */
    if (search.job->progress.long_timers_us && search_goes_on()) {
        fires_first = false;
        follows_to_next_turn = true;
        sweep_until_sound(sweep_long_timers, 0, 1);
    }
}

bool sweep(unsigned level, unsigned workers)
{
    job_progress *progress = &search.job->progress;
    if (!search.job->order.interruptions) {
        return false;
    }
    sweep_until_sound(sweep_windows, level, workers);
    const sweep_tally *done = sweeper.tally;
    if (search_goes_on()) {
        progress->sweep = (job_sweep){done->reach_us, done->stimuli, done->stretches, done->tried,
                                      done->has_more};
    }
    return done->has_more && level < LEVEL_MAX;
}
