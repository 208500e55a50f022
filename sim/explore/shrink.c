/* Makes a failure simpler: first by leaving out each move in turn, which works in a space of any
   size; then by searching all schedules with fewer interruptions, which proves it the simplest. */
#include "search.h"

#include <stdlib.h>
#include <string.h>

enum { SHRINKING_US = 10000000, MOVES_TRIED_MAX = 500, STEPS_TO_SPARE = 10000 };

/* How many steps a move adds before the code that it interrupts goes on; 0 if it never does. */
static uint64_t steps_taken_by(const pawl_move *moves, size_t count, size_t index)
{
    const uint64_t step = moves[index].step;
    pawl_search_rewind();
    if (!pawl_replay_moves(moves, index, step) || pawl_machine.stop > PAWL_STOP_LINES) {
        return 0;
    }
    const void *interrupted = pawl_machine.stack_pointer;
    do {
        const uint64_t now = pawl_machine.course.steps;
        const size_t due = index < count && moves[index].step == now;
        if (!pawl_replay_moves(moves + index, due, now + 1) ||
            pawl_machine.stop > PAWL_STOP_CHOICE) {
            return 0;
        }
        index += due;
    } while (pawl_machine.stack_pointer != interrupted && pawl_search_goes_on());
    return pawl_machine.course.steps - step;
}

/* The moves nested in it go with it, and the later ones keep their places in the code. A
 schedule that now runs on and on may only be waiting for the firing that is left out. */
static bool fails_without(size_t index)
{
    const pawl_job_finding *failure = pawl_findings_failure();
    const pawl_move *moves = pawl_job_in_hand->moves + failure->first_move;
    const uint64_t steps = steps_taken_by(moves, failure->move_count, index);
    if (!steps) {
        return false;
    }
    pawl_move *fewer = pawl_host_allocate(failure->move_count * sizeof *fewer);
    size_t count = 0;
    for (size_t i = 0; i < failure->move_count; i++) {
        if (i < index || moves[i].step >= moves[index].step + steps) {
            fewer[count] = moves[i];
            fewer[count++].step -= i < index ? 0 : steps;
        }
    }
    pawl_search_rewind();
    const bool fails = pawl_replay_moves(fewer, count, 2 * failure->last_step + STEPS_TO_SPARE) &&
                       !pawl_machine.course.is_overworked && pawl_machine.stop == PAWL_STOP_END &&
                       pawl_machine.has_failed;
    free(fewer);
    return fails;
}

void pawl_shrink(void)
{
    pawl_job *job = pawl_job_in_hand;
    const pawl_job_finding *failure = pawl_findings_failure();
    pawl_search.schedules_bound = PAWL_JOB_UNBOUNDED;
    pawl_search.deadline_us = pawl_search_clock_us() + SHRINKING_US;
    pawl_search.news->must_end = false;
    pawl_machine.preemptions_allowed = pawl_search_most_preemptions();
    /* The passes were complete only as far as the bound on preemptions could not matter. */
    const bool was_cut = job->news.withheld && job->order.may_preempt_more;
    const uint64_t cleared = was_cut && job->news.covered > job->order.preemptions
                                 ? job->order.preemptions + 1
                                 : job->news.covered;

    size_t index = failure->move_count < MOVES_TRIED_MAX ? failure->move_count : MOVES_TRIED_MAX;
    while (index-- && failure->interruptions > cleared && pawl_search_goes_on()) {
        if (index < failure->move_count && fails_without(index)) {
            pawl_findings_add_failure();
            pawl_search.news->must_end = false;
        }
    }
    pawl_exhaust_below_failure(cleared);
}
