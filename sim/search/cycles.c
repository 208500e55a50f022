/* Firmware that never reads the clock cannot tell one time from another. So two of its states that
   differ only in absolute time are one, and endless firmware may have finitely many. If a pass
   gets through them all, no horizon is needed.

   This is only an attempt at a proof. A failure is left for the usual search to find. */
#include "pass.h"
#include "traps.h"

enum { PERIOD_MAX = 1 << 11, EFFORT_SHARE = 8 };

static bool can_merge_times(void)
{
    const job_progress *seen = &search.job->progress;
    return !seen->reads_clock && !seen->loop_count && !seen->spins_in_turn;
}

/* If it repeats only while it does not drift, it has timers that move against each other. */
static bool plainest_schedule_repeats(bool drifts)
{
    lap circle = {0};
    schedule_rewind();
    schedule_run_quietly();
    while (search_goes_on() && can_merge_times() && schedule_reach_step() &&
           subject.waits < PERIOD_MAX) {
        if (subject.stop == STOP_IDLE && lap_closes(&circle, subject_digest_timeless())) {
            return true;
        }
        move_offer offer;
        subject_offer(&offer);
        move plainest = offered_move(&offer, 0);
        if (drifts && subject.stop == STOP_IDLE && plainest.kind == MOVE_NONE) {
            plainest.kind = MOVE_DRIFT;
            drifts = false;
        }
        schedule_take(plainest, false);
    }
    return false;
}

static bool get_through_all_states(void)
{
    const known_ending ending = search.shared->ending;
    pass = (pass_state){.bound = INT32_MAX, .depth_bound = PASS_DEPTH_MAX};
    search.rules.preemptions = search_most_preemptions();
    pass.stops_bound = UINT64_MAX;
    const bool is_through = pass_until_sound();
    const bool has_seen_return = ending != search.shared->ending;
    return is_through || (has_seen_return && search_goes_on() && pass_until_sound());
}

static bool mark_clock(bool is_marked)
{
    subject_pop();
    search.is_timeless = subject_mark_clock(is_marked) && is_marked;
    subject_save();
    return search.is_timeless;
}

bool cycles_close(void)
{
    if (search.job->order.unreduced || !can_merge_times() || !mark_clock(true)) {
        return false;
    }
    search.work_bound = subject_work + search.job->order.effort / EFFORT_SHARE;
    const bool is_proved = plainest_schedule_repeats(false) && plainest_schedule_repeats(true) &&
                           get_through_all_states() && can_merge_times();
    search.work_bound = UINT64_MAX;
    if (is_proved) {
        pass_conclude();
        if (search.shared->ending != ENDING_RETURNS) {
            search.shared->ending = ENDING_NEVER;
            search.job->progress.lifetime.never_returns = true;
        }
    }
    mark_clock(false);
    return is_proved;
}
