/* What the ways of searching share: the schedule in hand, the limits, and the findings. */
#pragma once

#include "moves.h"

typedef struct {
    pawl_move *moves;
    size_t length, capacity;
    unsigned interruptions;
} pawl_schedule;

/* Whether main is known to return, in firmware that can wait for ever. */
typedef enum { PAWL_ENDING_UNKNOWN, PAWL_ENDING_RETURNS, PAWL_ENDING_NEVER } pawl_ending;

/* What workers tell each other. */
typedef struct {
    bool lock;
    bool must_end; /* Time is up, or there is nothing left to look for. */
    bool left_out; /* This pass has left a schedule out. */
    bool too_deep; /* And not for its interruptions. */
    bool withheld; /* The bound on preemptions has. */
    bool needs_one_worker;
    uint8_t ending;
    uint64_t lessons; /* Each changes what the schedules are, so a pass starts again. */
    uint64_t stops;
    uint32_t stretches;
} pawl_search_news;

typedef struct {
    pawl_schedule schedule;
    pawl_snapshot origin;
    pawl_search_news *news;
    uint64_t start_us, deadline_us;
    uint64_t schedules_bound;
    uint64_t steps; /* The sum of the schedules' lengths. */
    uint64_t ticks;
} pawl_search_state;

extern pawl_search_state pawl_search;

/* The bound on preemptions for all but the passes that work up to it. */
static inline uint64_t pawl_search_most_preemptions(void)
{
    const pawl_job *job = pawl_job_in_hand;
    return job->order.may_preempt_more ? PAWL_JOB_UNBOUNDED : job->order.preemptions;
}

/* Runs the firmware as far as no schedule differs from another. */
void pawl_search_start(void);

/* Goes back to there, with an empty schedule. */
void pawl_search_rewind(void);

/* Makes the move, notes it in the schedule and runs to the next stop. */
void pawl_search_take(pawl_move move, bool interrupts);

/* Takes the running loop for a wait. */
void pawl_search_take_wait(void);

/* Whether firings may still be put off, and code be stalled. */
bool pawl_search_is_patient(void);

/* Deals with the stops that leave nothing to choose, and with the end of a schedule. Returns false
   if the schedule is over. */
bool pawl_search_reach_choice(void);

/* Makes no more moves, up to the schedule's end or until its work is used up. */
void pawl_search_run_out(void);

void pawl_search_count_schedule(void);
uint64_t pawl_search_clock_us(void);
void pawl_search_check_clock(void);

static inline bool pawl_search_goes_on(void)
{
    if (pawl_search.ticks != pawl_spin.watchdog.ticks) {
        pawl_search_check_clock();
    }
    return !pawl_search.news->must_end;
}

/* ---- findings.c ---- */

/* Both keep the schedule in hand, if it is the simplest so far. There is one failure at most. */
void pawl_findings_add_failure(void);
void pawl_findings_add_triple(const pawl_job_access triple[3]);

/* Null if there is none. */
const pawl_job_finding *pawl_findings_failure(void);

/* ---- exhaust.c, sample.c, shrink.c, replay.c ---- */

void pawl_exhaust(void);

/* Searches for a failure with fewer interruptions than the one found, for a bounded while. None
   has fewer than `cleared`. */
void pawl_exhaust_below_failure(uint64_t cleared);

void pawl_sample(void);
void pawl_shrink(void);

/* Makes these moves from where the machine is, and no others, up to the end or to step `last_step`.
   Returns false if they do not fit. */
bool pawl_replay_moves(const pawl_move *moves, size_t count, uint64_t last_step);

_Noreturn void pawl_replay(void);
