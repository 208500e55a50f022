/* All that the search knows of what it searches. The machine implements this, and so does the toy
   of the unit tests.

   The subject runs up to a stop, and offers the moves that could be made there. It is
   deterministic: the same moves at the same steps always give the same run. */
#pragma once

#include "job.h"

typedef enum {
    STOP_POINT,    /* Code runs, and an interruption could bear on its next step. */
    STOP_IDLE,     /* The firmware waits for the outside world. */
    STOP_MOMENT,   /* Time may pass, up to a firing. */
    STOP_CHOICE,   /* pawl_test_choose */
    STOP_SPIN,     /* A loop that never ends by itself has turned often enough. */
    STOP_LESSON,   /* It has found such a loop, which changes what the schedules are. */
    STOP_OVERWORK, /* The schedule has used up its waits, or its work between them. */
    STOP_TOO_LONG, /* One loop has used up the work, and may yet end. */
    STOP_END,
} stop_kind;

/* Whether the stop is a step, at which the search has a say. */
static inline bool stop_is_step(stop_kind stop)
{
    return stop <= STOP_CHOICE;
}

typedef struct {
    uint64_t step;
    uint64_t waits;   /* Sleeps, and alarms that came instead. */
    uint64_t stimuli; /* That have come. */
    uint64_t ending;  /* At STOP_END: a digest of the verdict. */
    uint32_t preemptions;
    uint32_t hastened; /* Firings that the horizon has made come, and that so cost nothing. */
    uint32_t hung_task;
    stop_kind stop;
    bool has_failed;
    bool has_failed_scenario; /* Which is no fault of the firmware's if a stimulus was untimely. */
    bool has_threads;
    bool has_rotated;
    bool was_overworked;
    bool has_steps;
    bool has_exited;
    bool has_kept_range; /* The loose stimulus has come within its range of delays after all. */
} subject_position;

/* Only the subject changes it, as it runs or is restored. */
extern subject_position subject;

/* The steps of all schedules so far, and something for each stop. It is the same on any host. */
extern uint64_t subject_work;

/* A moment is a place on a scale of so many parts. */
enum { MOMENT_PARTS_MAX = 1 << 16 };

#define ALL_POINTS UINT64_C(0)
#define NO_POINTS UINT64_MAX

/* What the search wants of the next run, and of the next offer. */
typedef struct {
    /* It stops at any step from `forced` on, and at the points whose state has a hash with none of
       the bits of `point_filter`. So schedules that have become alike stop at the same places. At
       other points it stops only if the search `listens`, and some move is possible. */
    uint64_t forced;
    uint64_t point_filter;
    bool listens;

    uint64_t
        preemptions; /* No schedule is offered more; nor more than one more early end of a range. */
    uint64_t horizon;      /* After so many waits no firing is put off, and no code stalled. */
    uint64_t turns;        /* After so many, a loop that never ends by itself is a wait. */
    uint32_t moment_parts; /* Into which each sleep is cut: a power of two, or 0. */
    bool bounds_stalls;    /* They count as preemptions, as they always do among threads. */
    bool bounds_mishaps;   /* So do power cuts and faults. */
    bool offers_lags;
} subject_rules;

/* What the rules have left out. The subject only ever sets these. */
typedef struct {
    bool withheld;           /* A preemption. */
    bool withheld_ranges;    /* Among those, the early end of a range. */
    bool has_coarse_moments; /* Some part of a sleep was longer than a microsecond. */
    bool has_met_horizon;
    uint64_t horizon_us; /* If so, the earliest time at which it has. */
} subject_omissions;

typedef struct {
    uint8_t kind; /* A move_kind. */
    uint8_t argument;
} move_option;

enum { JOB_TEARS_MAX = 128, JOB_FAULTS_MAX = 4 };

/* The moves at a stop. The first is the plainest. */
typedef struct {
    uint32_t count;
    uint32_t pitch;
    bool is_choice; /* Its options are the first multiples of `pitch`, and are not listed. */
    bool is_free;   /* The others interrupt nothing either. */
    move_option options[UINT8_MAX + JOB_THREADS_MAX + 64 + JOB_TEARS_MAX + JOB_FAULTS_MAX];
} move_offer;

static inline move offered_move(const move_offer *offer, uint32_t index)
{
    if (offer->is_choice) {
        return (move){subject.step, index ? MOVE_CHOOSE : MOVE_NONE, index * offer->pitch};
    }
    return (move){subject.step, offer->options[index].kind, offer->options[index].argument};
}

/* Runs as far as no schedule differs from another. The subject keeps both pointers. */
void subject_start(const subject_rules *rules, subject_omissions *omissions);

void subject_run(move_kind kind, uint32_t argument);

void subject_offer(move_offer *offer);

/* With the moves that reductions and the rules leave out. */
void subject_offer_all(move_offer *offer);

/* Whether anything can still come that could end the running loop. */
bool subject_can_end_loop(void);

/* Whether a firing, or a stimulus that has no fixed time, could come now. */
bool subject_is_owed_firing(void);

/* The scenario's next stimulus. */
typedef struct {
    uint64_t due_us;
    uint64_t kind;             /* Equal for two that do the same. */
    bool is_ranged;            /* A range of delays that may end now comes before it. */
    bool is_bounce;            /* An edge of a bouncing contact, behind the first. */
    uint64_t last_edges_us[2]; /* Of the first: how much later its last two come; or zeros. */
} subject_stimulus;

/* Whether MOVE_LOOSEN fits here, as only delays come before that stimulus. */
bool subject_can_loosen(subject_stimulus *next);

/* The next that a part makes by itself. */
typedef struct {
    unsigned part;
    uint64_t due_us;
    bool is_first;      /* Since something else has set the part off. */
    bool is_from_start; /* Nothing has, since main. */
    bool is_periodic;   /* Its kind says so. */
} subject_edge;

/* Of the part with that index among those that have one; or false. */
bool subject_find_edge(unsigned index, subject_edge *next);

/* Whether MOVE_CHOOSE can let time pass here. That is so at STOP_MOMENT; and at the STOP_IDLE
   behind it, for a stimulus that has only just come loose. */
bool subject_has_moments(void);

/* There: how long the wait is, if nothing ends it; or JOB_UNBOUNDED. */
uint64_t subject_wait_left_us(void);

/* The earliest deadline beyond that time, of the long timers that the firmware has set and that
   have yet to run out; or JOB_UNBOUNDED. */
uint64_t subject_far_deadline_us(uint64_t after_us);

/* Since main began. */
uint64_t subject_time_us(void);

/* Equal for two states with the same future. */
uint64_t subject_digest(void);

/* Starts again under those conditions. There must be no snapshot. */
void subject_begin_under(job_conditions conditions);

/* Whether a condition can make its clock start late. */
bool subject_can_start_late(void);

/* The listener, unless it is null, hears of each time that the firmware reads its clock. The site
   is equal wherever one task reads it from one place. */
typedef void reading_listener(uint64_t site, uint64_t clock_us);
void subject_watch_clock(reading_listener *listener);

/* Watch a run whose clock starts at 0, and then any whose clock starts late. For those, the end of
   the watch gives when the upper word of a time last changed, of those that one context uses while
   another could preempt it and use them too; or JOB_UNBOUNDED. */
void subject_watch_carries(bool is_late);
uint64_t subject_end_watch_of_carries(void);

/* A digest of the calls that have led here. It is slow. */
uint64_t subject_call_path(void);

/* Starts again with a clock whose readings can be told from all other data, or with the true one.
   Returns false if it has no such clock. There must be no snapshot. */
bool subject_mark_clock(bool is_marked);

/* With that clock, at STOP_IDLE: equal also for states that differ only in absolute time. That
   means the same future as long as the firmware has not read the clock. */
uint64_t subject_digest_timeless(void);

/* Equal wherever interrupted code goes on. */
uint64_t subject_place(void);

/* Equal wherever one task is at one place of the code. */
uint64_t subject_site(void);

/* Whether the running code is a handler's or a thread's, and so could have preempted other code. */
bool subject_is_urgent(void);

/* Grows whenever a step that was passed over turns out to have been a point. */
uint64_t subject_surprises(void);

/* Snapshots nest, and only the innermost can be restored. A pop restores it for the last time. */
void subject_save(void);
void subject_restore(void);
void subject_pop(void);

/* From now on the listener hears of each atomicity violation, as its third access is made. */
typedef void triple_listener(const job_access triple[3]);
void subject_watch_atomicity(triple_listener *listener);

/* From now on the run is the one that the user sees: it fills in the story, and ends the process
   with its verdict. Accesses are told only near these moves and the last step. */
void subject_show(const move *moves, uint64_t count, uint64_t last_step);

/* Ends the process, with nothing more to show. */
_Noreturn void subject_conclude(void);

/* The search calls this now and then, so that the client knows it to be alive. */
void subject_keep_alive(void);
