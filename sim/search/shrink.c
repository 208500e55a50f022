/* Makes a failure simpler: first by leaving out each move in turn, which works in a space of any
   size; then by searching all schedules with fewer interruptions, which proves it the simplest. */
#include "schedule.h"

#include <glib.h>

enum { SHRINKING_WORK = 200000000, MOVES_TRIED_MAX = 500, STEPS_TO_SPARE = 100000 };

/* How many steps a move adds before the code that it interrupts goes on; 0 if it never does. */
static uint64_t steps_taken_by(const move *moves, size_t count, size_t index)
{
    const uint64_t step = moves[index].step;
    schedule_rewind();
    if (!replay_moves(moves, index, step) || subject.stop != STOP_POINT) {
        return 0;
    }
    const uint64_t interrupted = subject_place();
    do {
        const uint64_t now = subject.step;
        const size_t due = index < count && moves[index].step == now;
        if (!replay_moves(moves + index, due, now + 1) || !stop_is_step(subject.stop)) {
            return 0;
        }
        index += due;
    } while (subject_place() != interrupted && search_goes_on());
    return subject.step - step;
}

/* With fewer moves it may fail merely because a stimulus, an edge or the clock is not on time. */
static bool may_be_untimely(const move *moves, size_t count)
{
    bool is_moved = false;
    for (size_t i = 0; i < count; i++) {
        is_moved |=
            moves[i].kind == MOVE_LOOSEN || (moves[i].kind == MOVE_STALL && moves[i].argument);
    }
    return schedule_is_excused() || search.conditions.uptime_us ||
           (is_moved && subject.has_failed_scenario && !subject.has_kept_range);
}

/* The moves nested in it go with it, and the later ones keep their places in the code. A
 schedule that now runs on and on may only be waiting for the firing that is left out. */
static bool fails_without(size_t index)
{
    const job_finding *failure = findings_failure();
    const move *moves = search.job->moves + failure->first_move;
    const uint64_t steps = steps_taken_by(moves, failure->move_count, index);
    if (!steps) {
        return false;
    }
    g_autofree move *fewer = g_new(move, failure->move_count);
    size_t count = 0;
    for (size_t i = 0; i < failure->move_count; i++) {
        if (i < index || moves[i].step >= moves[index].step + steps) {
            fewer[count] = moves[i];
            fewer[count++].step -= i < index ? 0 : steps;
        }
    }
    schedule_rewind();
    return replay_moves(fewer, count, 2 * failure->last_step + STEPS_TO_SPARE) &&
           !subject.was_overworked && subject.stop == STOP_END && subject.has_failed &&
           !may_be_untimely(fewer, count);
}

void shrink(void)
{
    search_job *job = search.job;
    const job_finding *failure = findings_failure();
    search.schedules_bound = JOB_UNBOUNDED;
    search.deadline_us = UINT64_MAX;
    search.work_bound = subject_work + SHRINKING_WORK;
    search.shared->must_end = false;
    search.rules.preemptions = search_most_preemptions();
    /* The passes were complete only as far as the bound on preemptions could not matter. */
    const bool was_cut = job->progress.withheld && job->order.may_preempt_more;
    const uint64_t cleared = was_cut && job->progress.covered > job->progress.preemptions
                                 ? job->progress.preemptions + 1
                                 : job->progress.covered;

    size_t index = failure->move_count < MOVES_TRIED_MAX ? failure->move_count : MOVES_TRIED_MAX;
    while (index-- && failure->interruptions > cleared && search_goes_on()) {
        if (index < failure->move_count && fails_without(index)) {
            findings_add_failure();
            search.shared->must_end = false;
        }
    }
    exhaust_below_failure(cleared);
}
