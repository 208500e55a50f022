/* What the ways of searching share: the schedule in hand, the limits, and the findings. */
#pragma once

#include "search/subject.h"

#include <stddef.h>

typedef struct {
    move *moves;
    size_t length, capacity;
    unsigned interruptions;
} move_list;

/* Whether main is known to return, in firmware that can wait for ever. */
typedef enum { ENDING_UNKNOWN, ENDING_RETURNS, ENDING_NEVER } known_ending;

/* What workers tell each other. */
typedef struct {
    bool lock;
    bool must_end; /* Time is up, or there is nothing left to look for. */
    bool left_out; /* This pass has left a schedule out. */
    bool too_deep; /* And not for its interruptions. */
    bool needs_one_worker;
    subject_omissions omitted;
    known_ending ending;
    uint64_t lessons; /* Each changes what the schedules are, so a pass starts again. */
    uint64_t stops;
    uint64_t followed_us; /* The earliest time at which this pass has closed a schedule. */
    uint32_t runs;
} search_board;

typedef struct {
    search_job *job;
    search_board *shared;
    subject_rules rules;
    job_conditions conditions;
    move_list schedule;
    uint64_t deadline_us;
    uint64_t schedules_bound;
    uint64_t work_bound;  /* On subject_work. */
    uint64_t carry_us;    /* Under a wrap: the time near which a sweep picks its stretches. */
    uint64_t patience;    /* The horizon, for firmware that needs one. */
    bool is_timeless;     /* See cycles.c. */
    uint64_t clock_step;  /* Of the subject, when the host's clock was last read. */
    unsigned clock_stops; /* Since then. */
} search_state;

extern search_state search;

/* A second build repeats much of the first, and gets that much less of any work. */
enum { SHARE_OF_BRIEF = 4 };

/* The bound on preemptions for all but the passes that work up to it. */
static inline uint64_t search_most_preemptions(void)
{
    return search.job->order.may_preempt_more ? JOB_UNBOUNDED : search.job->order.preemptions;
}

/* The bound within which a search must be complete. A long run has room for so many preemptions
   that it must ask for fewer; under steps, the sweep makes up for that. */
static inline uint64_t search_least_preemptions(void)
{
    const search_job *job = search.job;
    return !job->order.may_preempt_more            ? job->order.preemptions
           : subject.has_steps                     ? 0
           : job->progress.lifetime.waits_for_ever ? 1
                                                   : job->order.preemptions;
}

/* Starts the subject, and saves it as the origin of all schedules. */
void schedule_start(search_job *work);

/* Goes back to there, with an empty schedule. */
void schedule_rewind(void);

/* Starts the subject anew, as the origin of schedules under those conditions. */
void schedule_set_conditions(job_conditions conditions);

/* Makes the move, notes it in the schedule and runs to the next stop. */
void schedule_take(move chosen, bool interrupts);

/* Has the subject stop at no point for now. */
static inline void schedule_run_quietly(void)
{
    search.rules.point_filter = NO_POINTS;
    search.rules.listens = false;
}

/* Sets the horizon, in waits and in turns of a loop. */
void schedule_set_patience(uint64_t patience);

/* Tells the job whether the horizon has cut the schedules that have just run, and where. */
void schedule_note_horizon(void);

/* Deals with the stops that leave nothing to choose. Returns false if the schedule is over, which
   may be at its end. */
bool schedule_reach_step(void);

/* At STOP_END: counts it, and keeps it if it has failed. */
void schedule_end(void);

/* Whether a step has failed under conditions that it was not written for. */
bool schedule_is_excused(void);

/* It has failed, and is kept unless that is excused. */
void schedule_keep_failure(void);

/* Ends a schedule that would go on for ever, and judges it. */
void schedule_close(void);

/* All three, as they are due. Returns false if the schedule is over. */
bool schedule_reach_choice(void);

void schedule_count(void);

uint64_t search_clock_us(void);
void search_check_clock(void);

static inline bool search_goes_on(void)
{
    enum { STOPS_PER_LOOK = 256, STEPS_PER_LOOK = 1 << 16 };
    if (++search.clock_stops >= STOPS_PER_LOOK ||
        subject.step - search.clock_step + STEPS_PER_LOOK > 2 * STEPS_PER_LOOK) {
        search_check_clock();
    }
    return !search.shared->must_end && subject_work <= search.work_bound;
}

/* ---- findings.c ---- */

/* Both keep the schedule in hand, if it is the simplest so far. There is one failure at most. */
void findings_add_failure(void);
void findings_add_triple(const job_access triple[3]);

/* Null if there is none. */
const job_finding *findings_failure(void);

/* A name for a triple that outlives a move of its code as a whole. */
uint64_t findings_name_triple(const job_access triple[3]);

/* ---- The ways of searching, each in a file of its name ---- */

void exhaust(void);

/* Searches for a failure with fewer interruptions than the one found, for a bounded while. None
   has fewer than `cleared`. */
void exhaust_below_failure(uint64_t cleared);

/* Whether a search in which time is only relative comes to an end, and finds nothing. */
bool cycles_close(void);

/* Tries single interruptions all along the plainest schedule, the more the higher the level.
   Returns whether a higher one would try more. */
bool sweep(unsigned level, unsigned workers);

/* The same for the code that long timers start, beyond where that has reached. */
void sweep_far(void);

/* Searches again with code that takes time, and with a clock that wraps. */
void conditions_try(void);

/* Spends the job's effort on taking a complete search beyond its bounds. */
void widen(void);

void sample(void);
void shrink(void);

/* Makes these moves from where the subject is, and no others, up to the end or to step `last_step`.
   Returns false if they do not fit. */
bool replay_moves(const move *moves, size_t count, uint64_t last_step);
