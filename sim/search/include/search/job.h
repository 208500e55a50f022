/* What `pawl` asks of a machine that is to search or replay, and what it learns. Both map this from
   one file, as do the search's workers. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    JOB_VERSION = 6,
    JOB_SCRIPT_MAX = 4 << 20,
    JOB_RANGES_MAX = 1 << 16,
    JOB_FINDINGS_MAX = 4096,
    JOB_MOVES_MAX = 1 << 22, /* Of all findings together. */
    JOB_LOOPS_MAX = 64,
    JOB_STORY_MAX = 1 << 14,
    JOB_FRAMES_MAX = 10,
    JOB_THREADS_MAX = 64, /* Of one priority, and ready at once. */
    JOB_NAME_MAX = 48,
    JOB_PATH_MAX = 256,
    JOB_LINES_MAX = 256,
    JOB_PREEMPTIONS_MAX = 1024,
    JOB_RESTS_MAX = 256,
    JOB_TIMERS_MAX = 256,
    JOB_ENDINGS = (1 << 21) - 1, /* A digest of an ending runs from 1 to this. */
    /* A schedule with this many waits is taken for one that never ends. */
    JOB_WAITS_MAX = 50000,
    JOB_SHARE_OF_LONG_TIMERS = 2, /* Of the effort. */
    /* Firmware that never returns is followed for this many times the horizon. */
    JOB_TAIL_FACTOR = 4,
    /* Each wrap of the clock that a search tries is at a multiple of 2 to this, in microseconds. */
    JOB_WRAP_BITS = 31,
    JOB_PART_BITS = 6,
    JOB_FLAG_BITS = 8,
    JOB_ERASING_STIMULI_MAX = 4096,
    JOB_ERASE_LEADS_MAX = 4,
};

#define JOB_UNBOUNDED UINT64_MAX

typedef enum { JOB_EXHAUST, JOB_SAMPLE, JOB_REPLAY } job_mode;

/* Tokens store these numbers. */
typedef enum {
    MOVE_NONE,     /* Code goes on; if it waits, time passes. */
    MOVE_FIRE,     /* argument: which of the sources that still owe a firing */
    MOVE_CHOOSE,   /* argument: the value, or the moment within a sleep */
    MOVE_STALL,    /* Time passes while code runs, up to the next alarm or stimulus. With an
                      argument none does: a part's timer is set to the microseconds above
                      its JOB_PART_BITS. */
    MOVE_APPROACH, /* Time passes while code waits, up to just before the next thing due. */
    MOVE_WAIT,     /* The running loop is a wait. At a choice: all choices from here on are 0. */
    MOVE_ROTATE,   /* An equal thread takes over. argument: its place in the queue */
    MOVE_LAG,      /* Time passes between two readings of the clock. */
    MOVE_LOOSEN,   /* The scenario's next stimulus gives up its stated time. */
    MOVE_PROCEED,  /* The scenario goes on now: with that stimulus, or behind a range of delays. */
    MOVE_CLOSE,    /* The schedule has come to the horizon, and ends unless something hangs. */
    MOVE_CUT,      /* The power fails. The argument says how that tears a write. */
    MOVE_DRIFT,    /* Time passes. From now on each sleep ends late, and no step is played. */
    MOVE_RENEW,    /* Time passes, and the schedule's counts of waits and work start again. */
    MOVE_FAULT,    /* A transfer that has just begun meets the fault that the argument names. */
    MOVE_DECLARE = 15, /* Only in a token: a line that --irq fires, and above its byte how often. */
} move_kind;

static inline bool move_is_mishap(move_kind kind)
{
    return kind == MOVE_CUT || kind == MOVE_FAULT;
}

/* A step is a place where a move could be made. Their numbers depend on no reduction. */
typedef struct {
    uint64_t step;
    uint32_t kind;
    uint32_t argument;
} move;

typedef struct {
    uint32_t code; /* The instruction; or if that is the C library's, the call that led there. */
    uint16_t is_write;
    bool is_first; /* A write outside handlers, by a context that is new to those bytes. */
    bool clears;   /* Such a write, of zero. */
} job_access;

/* What holds for a whole schedule, from main on: see conditions.c. Most have none. */
typedef struct {
    uint64_t uptime_us;  /* The firmware's clock starts so much later. */
    uint32_t flags;      /* Above JOB_FLAG_BITS: how many stimuli come before the flash is worn. */
    uint32_t early_part; /* From 1. It has run for `head_start_us` before main. */
    uint64_t head_start_us;
} job_conditions;

/* Tokens store these. */
enum {
    JOB_PACED = 1,  /* Long computations take the time that they take on a chip. */
    JOB_WORN = 2,   /* Flash takes as long as its datasheet allows. */
    JOB_FLOATS = 4, /* An input that is left open, and has no pull, reads high. */
};

static inline bool job_has_conditions(const job_conditions *conditions)
{
    return conditions->uptime_us || conditions->flags || conditions->early_part;
}

typedef struct {
    job_conditions conditions;
    uint64_t first_move;
    uint64_t move_count;
    uint64_t interruptions;
    uint64_t last_step;
    uint64_t triple_step; /* The same for an atomicity violation; 0 for a failure. */
    uint64_t triple_name;
    job_access triple[3];
    uint32_t hung_task; /* One that waits for good, and ends in another schedule; or 0. */
} job_finding;

typedef enum {
    STORY_READ,
    STORY_WRITE,
    STORY_GAP,      /* Accesses are left out. */
    STORY_HANDLER,  /* subject: the handler that starts */
    STORY_HARDWARE, /* subject: the function that steps */
    STORY_FIRING,   /* subject: the line that is pended */
    STORY_STALL,    /* subject: the microseconds that pass; value: a story_arrival */
    STORY_DELAY,    /* subject: the microseconds that pass before a firing */
    STORY_LAG,      /* subject: the microseconds that pass before a reading of the clock */
    STORY_PROCEED,  /* The loose stimulus arrives. */
    STORY_RANGE,    /* value: the microseconds after which a range of delays ends */
    STORY_TEAR,     /* subject and value: as of a PAWL_EVENT_FLASH */
    STORY_WORK,     /* subject: the microseconds of declared work */
    STORY_RESTART,  /* value: a pawl_reset_cause */
    STORY_FAULT,    /* subject: a part, from 1; value: a pawl_bus_fault */
    STORY_PHASE,    /* subject: a part, from 1; value: how much later its edges come, signed */
    STORY_DRIFT,    /* value: whether the scenario is over */
    STORY_PACE,     /* subject: the microseconds that running code takes */
    STORY_WRAP,     /* The clock is read next to its wrap. value: whether behind it */
    STORY_CUT,      /* Of a wait of `task`. value: a pawl_wait_ending */
    STORY_CHOICE,   /* subject: the number of choices; value: the one taken */
    STORY_SWITCH,   /* From `task` to `successor`, or sleep if unnamed. value: it has ended */
} story_event_kind;

/* What ends a stall. */
typedef enum { STORY_STIMULUS, STORY_ALARM, STORY_TICK, STORY_DEVICE } story_arrival;

/* A task or a thread. The name is empty for none. */
typedef struct {
    char name[JOB_NAME_MAX];
    uint32_t instance;
} story_task;

typedef enum { STORY_STATIC, STORY_STACK, STORY_HEAP, STORY_REGISTER } story_memory;

/* One thing that happened in a replay. */
typedef struct {
    story_event_kind kind;
    uint32_t depth; /* How many contexts are preempted. */
    uint32_t actor; /* The handler that runs; or else the thread, 0 before there are any. */
    story_memory memory;
    uint64_t time_us;
    uint64_t subject; /* Of an access: its address. */
    uint64_t size;
    uint64_t value;
    bool while_waiting;
    bool is_interruption;          /* It tells a move that counts as one. */
    bool outlives_restart;         /* Of the memory that is accessed. */
    bool is_pawls;                 /* An access by Pawl's own code. */
    bool is_of_switch;             /* Or by a foreign image's handler of PendSV or SVC. */
    bool is_by_model, is_to_model; /* Of a peripheral's registers. */
    story_task task, successor;
    uint32_t frames[JOB_FRAMES_MAX]; /* From the innermost on; 0 ends them. */
    char file[JOB_PATH_MAX]; /* Of a wait: the one that is cut, or else the running task's last. */
    uint32_t line;
} story_event;

typedef enum { CODE_OF_LIBRARY, CODE_OF_PAWL, CODE_OF_USER } code_owner;

typedef struct {
    uint32_t start, end;
    code_owner owner;
} job_code_range;

/* What a search learns of how long the firmware runs. It holds for each build of one source. */
typedef struct {
    bool waits_for_ever; /* Unless firings come, so a horizon bounds how long they may not. */
    bool never_returns;
} job_lifetime;

typedef struct {
    job_mode mode;
    uint64_t seed;
    uint64_t time_us;
    uint64_t schedules;
    uint64_t interruptions;
    uint64_t preemptions;
    uint64_t stall_us;
    uint64_t uptime_us; /* The longest that the firmware runs without a reset. */
    uint64_t patience;  /* The least horizon. */
    uint64_t effort;    /* Steps that may go into widening a complete search. */
    uint64_t workers;
    uint64_t shard, shards; /* From 0. */
    job_lifetime known;
    uint64_t known_stops;  /* Of the pass that completed the search of another build; or 0. */
    bool may_preempt_more; /* The bound on preemptions is only the least. */
    bool may_stall_more;   /* By as long as the running code would take on a chip. */
    bool is_time_strict;   /* It bounds the widening too. */
    bool is_brief;         /* Another build has been searched, so this one is widened less. */
    bool glances;          /* The firmware may well never end: see exhaust.c. */
    bool keeps_stimuli_on_time;
    bool has_typical_flash;
    bool has_end; /* The user has given one, so the firmware is not followed behind the steps. */
    bool atomicity;
    bool unreduced;
} job_order;

/* How far a search of firmware without an end is complete. */
typedef struct {
    uint64_t waits;       /* Or turns of a loop; 0 if no horizon has cut the search. */
    uint64_t open_us;     /* Anything may happen up to this time, */
    uint64_t followed_us; /* and each schedule is followed up to this. JOB_UNBOUNDED: to its end. */
} job_horizon;

/* How far single interruptions have been tried beyond that: see sweep.c. */
typedef struct {
    uint64_t reach_us;
    uint64_t stimuli;
    uint64_t stretches, tried; /* Of running code, for each stimulus that could land there. */
    bool is_partial;           /* Some stimulus has moments left within the scenario. */
} job_sweep;

/* What has become of one of the firmware's interrupt lines, in any schedule. */
typedef struct {
    uint32_t handler; /* 0 if it has none. */
    bool is_declared; /* By pawl_test_irq. */
    bool was_enabled;
    bool has_run;
    bool has_acted; /* Its handler has changed something, or read no register that is unset. */
    uint32_t unset; /* A register that nothing models, and that it has read as 0. */
} job_line;

typedef enum { VICTIM_SLEEP, VICTIM_MAIN, VICTIM_TASK, VICTIM_HANDLER } job_victim;

/* A handler, or modelled hardware, and one thing that it has come into. */
typedef struct {
    uint32_t function;
    job_victim victim;
    uint32_t handler;
    char task[JOB_NAME_MAX];
} job_preemption;

/* Where a task is in the long run of some schedule. */
typedef struct {
    char task[JOB_NAME_MAX];
    char file[JOB_PATH_MAX];
    uint32_t line; /* Of the wait that never ends; 0 if the task keeps running, or ends. */
    uint32_t ends;
} job_rest;

/* What the firmware was seen to do, over all schedules. */
typedef struct {
    bool lock;
    bool has_choices; /* Some stop has offered more than one move. */
    bool polls_lines; /* It reads which are pending. */
    job_line lines[JOB_LINES_MAX];
    uint32_t preemption_count, rest_count;
    job_preemption preemptions[JOB_PREEMPTIONS_MAX];
    job_rest rests[JOB_RESTS_MAX];
} job_coverage;

/* A timer that the firmware sets as it answers the outside world; or the time that input takes to
   reach it. */
typedef struct {
    uint64_t stimulus; /* Its number, from 1; or 0 for any firing. */
    uint64_t duration_us;
    bool is_arrival;
} job_timer;

/* Of the plainest schedule, by the number of a stimulus, from 1. */
typedef struct {
    bool are_wanted;
    bool is_behind[JOB_ERASING_STIMULI_MAX]; /* Flash is erased before the next. */
    uint8_t lead_counts[JOB_ERASING_STIMULI_MAX];
    uint32_t leads_us[JOB_ERASING_STIMULI_MAX]
                     [JOB_ERASE_LEADS_MAX]; /* Until erases it may cause. */
} job_erases;

/* What a replayed failure rests on, beyond its moves. */
typedef struct {
    uint64_t stall_us; /* The longest. */
    uint64_t loose_due_us;
    uint64_t paced_mhz; /* The clock at which code has taken time; or 0. */
    bool has_loose_stimulus;
    bool has_shifted_phase;
    bool has_run_out; /* Of firings, and the firmware then idles for good. */
    bool has_run_on;  /* For so long that what has yet to happen is taken never to. */
} job_grounds;

typedef struct {
    bool has_ended;
    bool complete;
    bool left_out;        /* The bound on interruptions left schedules out. */
    bool stalled;         /* The bound on stalls did. */
    bool withheld;        /* The bound `preemptions` did. */
    bool is_fewest;       /* No schedule with fewer interruptions fails. */
    bool misfit;          /* The moves cannot be made on this firmware. */
    bool skipped_moments; /* A firing was owed while the clock jumped. */
    bool has_moments;     /* Or while it could have. */
    bool has_timer_of_firing, has_long_timers;
    bool has_tick;         /* From SysTick, which the firmware may count up to any time. */
    bool ends_late;        /* Far beyond the horizon, if all firings come at once. */
    bool computes;         /* For so long that it would take time if it were paced. */
    bool is_paced_in_part; /* The effort has run out as it was. */
    bool has_edges;        /* That a part makes by itself. */
    bool writes_flash;
    job_erases erases;
    bool has_floating_input;
    bool needs_whole;  /* This shard has seen a task end that the others may not have. */
    bool interrupts;   /* The move that a replay is about to make does. */
    uint64_t count_us; /* How often the fastest count of ticks rises by one; 0 if there is none. */
    bool has_unwatched_heap;
    bool depends_on_uptime; /* It fails with a clock that starts late, so no wrap can be tried. */
    bool reads_clock;
    bool rereads_clock;     /* With no sleep in between. */
    bool hardware_preempts; /* A handler of the board's sets off a thread or another handler. */
    bool has_preemptions;   /* Some stop has had room for one. */
    bool spins_in_turn;     /* Threads do, under round robin: a livelock, if it lasts. */
    bool has_many_mishaps;  /* Too many to try each: see exhaust.c. */
    bool has_firings;
    bool has_ranges;      /* Of delays. */
    bool withheld_ranges; /* The bound on those that end early left schedules out. */
    bool was_shared;      /* The findings are those of workers. */
    bool overflowed;      /* The search met one of its own limits. */
    bool is_sweeping;     /* It has stopped while it moved stimuli. */
    job_lifetime lifetime;
    job_horizon horizon;
    job_sweep sweep;
    job_grounds grounds;
    job_coverage coverage;
    uint32_t timer_count;
    job_timer timers[JOB_TIMERS_MAX];
    uint64_t preemptions;
    uint64_t preempted_us;   /* If the horizon is wider, there are none beyond this; or else 0. */
    uint64_t long_timers_us; /* The code that they start is swept up to this time. */
    uint64_t moments;        /* Within each sleep, at which a firing was tried. */
    uint64_t ticks_us;       /* A bound on stalls that leaves room for a kernel's ticks; or 0. */
    uint64_t schedules;
    uint64_t stops;   /* Of the pass that made the search complete. */
    uint64_t covered; /* Every schedule with fewer interruptions than this is searched. */
    uint64_t elapsed_us, widening_us;
    uint64_t ending;    /* A digest of how a replay ended. */
    uint32_t long_loop; /* An instruction of a loop that used up the work, and may yet end. */
    uint32_t loop_count;
    uint32_t loops[JOB_LOOPS_MAX]; /* An instruction of each loop that never ends by itself. */
    uint64_t finding_count;
    uint64_t move_count;
    uint64_t story_length;
} job_progress;

typedef struct {
    uint64_t version;
    job_order order;
    job_progress progress;

    /* A replay is given its schedule as the first finding, and fills in the triple. */
    job_finding findings[JOB_FINDINGS_MAX];
    move moves[JOB_MOVES_MAX];
    story_event story[JOB_STORY_MAX];

    /* Sorted. What they leave out is the C library's. */
    uint64_t code_range_count;
    job_code_range code_ranges[JOB_RANGES_MAX];

    /* The replies to all of the player's requests for steps, each behind its 16-bit size. */
    uint8_t script[JOB_SCRIPT_MAX];
} search_job;

/* Whether it can matter when within a sleep a firing comes. If it sets a timer, that decides what
   else is due first; but a stall that has no bound does as much. */
static inline bool job_has_use_for_moments(const search_job *job)
{
    const job_progress *seen = &job->progress;
    const bool sets_timers = seen->has_timer_of_firing && job->order.stall_us != JOB_UNBOUNDED;
    return seen->has_moments && (seen->reads_clock || seen->has_ranges || sets_timers);
}
