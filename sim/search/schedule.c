#include "schedule.h"

#include "support/process.h"

#include <glib.h>

enum { MOVES_MAX = 1 << 20 };

search_state search;

uint64_t search_clock_us(void)
{
    return (uint64_t)g_get_monotonic_time();
}

void search_check_clock(void)
{
    search.clock_stops = 0;
    search.clock_step = subject.step;
    subject_keep_alive();
    if (search_clock_us() >= search.deadline_us) {
        search.shared->must_end = true;
    }
}

void schedule_start(search_job *work)
{
    g_free(search.schedule.moves);
    search = (search_state){
        .job = work,
        .shared = process_reserve_shared(sizeof *search.shared),
        .rules = {.forced = UINT64_MAX, .preemptions = JOB_UNBOUNDED},
        .deadline_us = UINT64_MAX,
        .schedules_bound = work->order.schedules,
    };
    subject_start(&search.rules, &search.shared->omitted);
    subject_save();
}

void schedule_rewind(void)
{
    subject_restore();
    search.schedule.length = 0;
    search.schedule.interruptions = 0;
    search.rules.forced = UINT64_MAX;
    search.rules.point_filter = ALL_POINTS;
    search.rules.listens = false;
}

void schedule_take(move chosen, bool interrupts)
{
    move_list *schedule = &search.schedule;
    if (chosen.kind != MOVE_NONE) {
        if (schedule->length == schedule->capacity) {
            if (schedule->length >= MOVES_MAX) {
                process_refuse("a schedule has more than a million firings and choices");
            }
            schedule->capacity = 2 * schedule->capacity + 64;
            schedule->moves = g_renew(move, schedule->moves, schedule->capacity);
        }
        schedule->moves[schedule->length++] = chosen;
        schedule->interruptions += interrupts;
    }
    subject_run(chosen.kind, chosen.argument);
}

void schedule_count(void)
{
    search.steps += subject.step;
    if (__atomic_add_fetch(&search.job->progress.schedules, 1, __ATOMIC_RELAXED) >=
        search.schedules_bound) {
        search.shared->must_end = true;
    }
}

/* ---- Firmware that can wait for ever ---- */

bool schedule_is_patient(void)
{
    return !search.job->progress.waits_for_ever || subject.waits <= search.job->order.patience;
}

static uint64_t horizon(void)
{
    return JOB_HORIZON_FACTOR * search.job->order.patience;
}

static void learn_ending(known_ending ending)
{
    if (ending == ENDING_NEVER || search.shared->ending == ENDING_NEVER) {
        search.shared->lessons++;
    }
    search.shared->ending = ending;
    search.job->progress.never_returns = ending == ENDING_NEVER;
}

/* A schedule that wakes on and on is a finding, unless it only shows what must be bounded: firings
   that are put off for ever, or a main that never returns. */
static bool learn_from_overwork(void)
{
    if (!search.job->progress.waits_for_ever) {
        search.job->progress.waits_for_ever = true;
        search.shared->lessons++;
        return true;
    }
    if (search.shared->ending == ENDING_RETURNS) {
        return false;
    }
    learn_ending(ENDING_NEVER);
    return true;
}

static void end_schedule(void)
{
    schedule_count();
    if (subject.has_failed) {
        findings_add_failure();
    } else if (search.shared->ending != ENDING_RETURNS) {
        learn_ending(ENDING_RETURNS);
    }
}

bool schedule_reach_choice(void)
{
    for (;;) {
        switch (subject.stop) {
        case STOP_SPIN:
            schedule_take((move){subject.step, MOVE_WAIT, 0}, false);
            break;
        case STOP_LESSON:
            search.shared->lessons++;
            return false;
        case STOP_OVERWORK:
            if (learn_from_overwork()) {
                return false;
            }
            subject_run(MOVE_NONE, 0);
            break;
        case STOP_TOO_LONG:
            search.shared->must_end = true;
            return false;
        case STOP_END:
            end_schedule();
            return false;
        default:
            if (search.shared->ending == ENDING_NEVER && subject.waits > horizon()) {
                schedule_count();
                return false;
            }
            return true;
        }
    }
}
