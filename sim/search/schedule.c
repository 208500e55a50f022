#include "schedule.h"

#include "support/process.h"

#include <glib.h>

enum {
    MOVES_MAX = 1 << 20,
    /* Firmware that can wait so often is given a horizon. */
    WAITS_WITHOUT_HORIZON = 1 << 13,
};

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
        .work_bound = UINT64_MAX,
    };
    work->progress.lifetime = work->order.known;
    search.shared->ending = work->order.known.never_returns ? ENDING_NEVER : ENDING_UNKNOWN;
    schedule_set_patience(work->order.patience);
    subject_start(&search.rules, &search.shared->omitted);
    subject_save();
}

void schedule_set_conditions(job_conditions conditions)
{
    subject_pop();
    subject_begin_under(search.conditions = conditions);
    subject_save();
}

void schedule_rewind(void)
{
    subject_restore();
    schedule_set_patience(search.patience);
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
    if (__atomic_add_fetch(&search.job->progress.schedules, 1, __ATOMIC_RELAXED) >=
        search.schedules_bound) {
        search.shared->must_end = true;
    }
}

/* ---- Firmware that can wait for ever ---- */

void schedule_set_patience(uint64_t patience)
{
    const bool waits_for_ever = search.job->progress.lifetime.waits_for_ever;
    search.patience = search.rules.turns = patience;
    search.rules.horizon = waits_for_ever && !search.is_timeless ? patience : JOB_UNBOUNDED;
    search.rules.bounds_stalls = waits_for_ever || subject.has_steps;
}

void schedule_note_horizon(void)
{
    const search_board *seen = search.shared;
    const bool is_cut = seen->omitted.has_met_horizon || seen->followed_us != JOB_UNBOUNDED ||
                        search.job->progress.loop_count;
    search.job->progress.horizon = (job_horizon){
        .waits = is_cut ? search.patience : 0,
        .open_us = seen->omitted.has_met_horizon ? seen->omitted.horizon_us : seen->followed_us,
        .followed_us = seen->followed_us,
    };
}

static void learn_ending(known_ending ending)
{
    if (ending == ENDING_NEVER || search.shared->ending == ENDING_NEVER || search.is_timeless) {
        search.shared->lessons++;
    }
    search.shared->ending = ending;
    search.job->progress.lifetime.never_returns = ending == ENDING_NEVER;
}

static bool learn_of_endless_waits(void)
{
    job_lifetime *lifetime = &search.job->progress.lifetime;
    const bool is_news = !lifetime->waits_for_ever && search.job->order.mode != JOB_REPLAY;
    if (is_news) {
        lifetime->waits_for_ever = true;
        search.shared->lessons++;
    }
    return is_news;
}

/* A schedule that wakes on and on is a finding, unless it only shows what must be bounded: firings
   that are put off for ever, or a main that never returns. */
static bool learn_from_overwork(void)
{
    if (learn_of_endless_waits()) {
        return true;
    }
    const move_list *moves = &search.schedule;
    const bool was_put_off =
        subject_is_owed_firing() ||
        (moves->length && moves->moves[moves->length - 1].step > subject.step / 2);
    if (search.work_bound != UINT64_MAX && (search.shared->ending == ENDING_NEVER || was_put_off)) {
        search.work_bound = 0; /* The horizon has grown as wide as a schedule can be. */
        return true;
    }
    if (search.shared->ending == ENDING_RETURNS) {
        return false;
    }
    learn_ending(ENDING_NEVER);
    return true;
}

bool schedule_is_excused(void)
{
    return subject.has_failed_scenario &&
           (search.conditions.flags & JOB_WORN || search.conditions.early_part);
}

void schedule_keep_failure(void)
{
    if (search.is_timeless) {
        search.work_bound = 0; /* Its clock is not the true one, so it makes no finding. */
    } else if (!schedule_is_excused()) {
        findings_add_failure();
    }
}

void schedule_end(void)
{
    schedule_count();
    if (subject.has_failed) {
        schedule_keep_failure();
    } else if (search.shared->ending != ENDING_RETURNS) {
        learn_ending(ENDING_RETURNS);
    }
}

void schedule_close(void)
{
    schedule_take((move){subject.step, MOVE_CLOSE, 0}, false);
    schedule_count();
    if (subject.has_failed) {
        schedule_keep_failure();
    }
}

bool schedule_reach_step(void)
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
            return false;
        default:
            return subject.waits < WAITS_WITHOUT_HORIZON || subject.has_steps ||
                   !learn_of_endless_waits();
        }
    }
}

bool schedule_reach_choice(void)
{
    if (!schedule_reach_step()) {
        if (subject.stop == STOP_END) {
            schedule_end();
        }
        return false;
    }
    if (search.shared->ending == ENDING_NEVER &&
        subject.waits / JOB_TAIL_FACTOR > search.rules.horizon) {
        search.shared->followed_us = MIN(search.shared->followed_us, subject_time_us());
        schedule_close();
        return false;
    }
    return true;
}
