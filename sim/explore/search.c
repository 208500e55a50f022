#include "search.h"

#include "link.h"
#include "loops.h"

#include <time.h>

enum { MOVES_MAX = 1 << 20 };

pawl_search_state pawl_search;

uint64_t pawl_search_clock_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

void pawl_search_check_clock(void)
{
    pawl_search.ticks = pawl_spin.watchdog.ticks;
    pawl_link_keep_alive();
    if (pawl_search_clock_us() >= pawl_search.deadline_us) {
        pawl_search.news->must_end = true;
    }
}

void pawl_search_start(void)
{
    const pawl_job *job = pawl_job_in_hand;
    pawl_search.news = pawl_host_reserve(sizeof *pawl_search.news, job->order.workers > 1);
    pawl_machine.has_withheld = &pawl_search.news->withheld;
    pawl_search.schedules_bound = job->order.schedules;
    pawl_search.start_us = pawl_search_clock_us();
    pawl_search.deadline_us = pawl_search.start_us + job->order.time_us;

    /* A replay tells the start-up too, and the first access of a triple may lie there. */
    if (!job->order.atomicity && job->order.mode != PAWL_JOB_REPLAY && !pawl_moves_are_possible()) {
        pawl_machine.listens = true;
        pawl_machine.quiet_until = UINT64_MAX;
        pawl_machine_run(PAWL_MOVE_NONE, 0);
    }
    pawl_machine_save(&pawl_search.origin);
}

void pawl_search_rewind(void)
{
    pawl_machine_restore(&pawl_search.origin);
    pawl_search.schedule.length = 0;
    pawl_search.schedule.interruptions = 0;
    pawl_machine.forced = pawl_machine.quiet_until = 0;
    pawl_machine.forced_wait = 0;
    pawl_machine.listens = false;
}

void pawl_search_take(pawl_move move, bool interrupts)
{
    pawl_schedule *schedule = &pawl_search.schedule;
    if (move.kind != PAWL_MOVE_NONE) {
        if (schedule->length == schedule->capacity) {
            if (schedule->length >= MOVES_MAX) {
                pawl_host_refuse("a schedule has more than a million firings and choices");
            }
            schedule->moves = pawl_host_grow(schedule->moves, &schedule->capacity,
                                             schedule->length + 1, sizeof move);
        }
        schedule->moves[schedule->length++] = move;
        schedule->interruptions += interrupts;
    }
    pawl_machine_run(move.kind, move.argument);
}

void pawl_search_take_wait(void)
{
    const uint32_t context = pawl_machine.stop == PAWL_STOP_SPIN ? pawl_loops_context() : 0;
    pawl_search_take((pawl_move){pawl_machine.course.steps, PAWL_MOVE_WAIT, context}, false);
}

void pawl_search_count_schedule(void)
{
    pawl_job *job = pawl_job_in_hand;
    pawl_search.steps += pawl_machine.course.steps;
    if (__atomic_add_fetch(&job->news.schedules, 1, __ATOMIC_RELAXED) >=
        pawl_search.schedules_bound) {
        pawl_search.news->must_end = true;
    }
}

/* ---- Firmware that can wait for ever ---- */

bool pawl_search_is_patient(void)
{
    const pawl_job *job = pawl_job_in_hand;
    return !job->news.waits_for_ever || pawl_machine.course.waits <= job->order.patience;
}

static bool is_past_horizon(void)
{
    return pawl_search.news->ending == PAWL_ENDING_NEVER &&
           pawl_machine.course.waits > PAWL_JOB_HORIZON_FACTOR * pawl_job_in_hand->order.patience;
}

static void learn_ending(pawl_ending ending)
{
    if (ending == PAWL_ENDING_NEVER || pawl_search.news->ending == PAWL_ENDING_NEVER) {
        pawl_search.news->lessons++;
    }
    pawl_search.news->ending = ending;
    pawl_job_in_hand->news.never_returns = ending == PAWL_ENDING_NEVER;
}

/* A schedule that does not end is a finding, unless it only shows what must be bounded: a loop that
   something could still end, firings that are put off for ever, or a main that never returns. */
static bool learn_from_overwork(void)
{
    pawl_job *job = pawl_job_in_hand;
    if (pawl_loops_learn()) {
        pawl_search.news->lessons++;
        return true;
    }
    if (pawl_spin.has_steps || pawl_loops_is_cause() ||
        pawl_machine.course.waits <= PAWL_JOB_HORIZON_FACTOR * job->order.patience) {
        return false;
    }
    if (!job->news.waits_for_ever) {
        job->news.waits_for_ever = true;
        pawl_search.news->lessons++;
        return true;
    }
    if (pawl_search.news->ending == PAWL_ENDING_RETURNS) {
        return false;
    }
    learn_ending(PAWL_ENDING_NEVER);
    return true;
}

bool pawl_search_reach_choice(void)
{
    for (;;) {
        switch (pawl_machine.stop) {
        case PAWL_STOP_SPIN:
            pawl_search_take_wait();
            break;
        case PAWL_STOP_OVERWORK:
            if (learn_from_overwork()) {
                return false;
            }
            pawl_machine_run(PAWL_MOVE_NONE, 0);
            break;
        case PAWL_STOP_END:
            pawl_search_count_schedule();
            if (pawl_machine.has_failed) {
                pawl_findings_add_failure();
            } else if (pawl_search.news->ending != PAWL_ENDING_RETURNS) {
                learn_ending(PAWL_ENDING_RETURNS);
            }
            return false;
        default:
            if (is_past_horizon()) {
                pawl_search_count_schedule();
                return false;
            }
            return true;
        }
    }
}

void pawl_search_run_out(void)
{
    pawl_machine.quiet_until = UINT64_MAX;
    pawl_machine.listens = false;
    while (pawl_search_goes_on() && pawl_search_reach_choice()) {
        pawl_machine_run(PAWL_MOVE_NONE, 0);
    }
}
