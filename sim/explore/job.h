/* What `pawl` asks of firmware that is built for the explorer, and what it learns. Both map this
   from one file, as do the search's workers. They differ in the size of enums, so it holds none. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    PAWL_JOB_VERSION = 3,
    PAWL_JOB_FD = 4,
    PAWL_JOB_SCRIPT_MAX = 4 << 20,
    PAWL_JOB_WHOLES_MAX = 1 << 20,
    PAWL_JOB_FINDINGS_MAX = 4096,
    PAWL_JOB_MOVES_MAX = 1 << 22, /* Of all findings together. */
    PAWL_JOB_LOOPS_MAX = 64,
    PAWL_JOB_STORY_MAX = 1 << 14,
    PAWL_JOB_FRAMES_MAX = 10,
    PAWL_JOB_WORKERS_MAX = 256,
    PAWL_JOB_THREADS_MAX = 64, /* With main. */
    PAWL_JOB_NAME_MAX = 48,
    PAWL_JOB_ENDINGS = (1 << 21) - 1, /* A digest of an ending runs from 1 to this. */
    /* A schedule with this many waits is taken for one that never ends. */
    PAWL_JOB_WAITS_MAX = 50000,
    /* Firmware that never returns is followed for this many times its patience. */
    PAWL_JOB_HORIZON_FACTOR = 4,
};

#define PAWL_JOB_UNBOUNDED UINT64_MAX

typedef enum { PAWL_JOB_EXHAUST, PAWL_JOB_SAMPLE, PAWL_JOB_REPLAY } pawl_job_mode;

/* Tokens store these numbers. */
typedef enum {
    PAWL_MOVE_NONE,     /* Code goes on; if it waits, time passes. */
    PAWL_MOVE_FIRE,     /* argument: which of the sources that still owe a firing */
    PAWL_MOVE_CHOOSE,   /* argument: the value, or the moment: see moments.h */
    PAWL_MOVE_STALL,    /* Time passes while code runs, up to the next alarm or stimulus. */
    PAWL_MOVE_APPROACH, /* Time passes while code waits, up to just before the next thing due. */
    PAWL_MOVE_WAIT,     /* The running loop is a wait. argument: see pawl_loops_context */
    PAWL_MOVE_ROTATE,   /* An equal thread takes over. argument: its place in the queue */
} pawl_move_kind;

/* A step is a place where a move could be made. Their numbers depend on no reduction. */
typedef struct {
    uint64_t step;
    uint32_t kind;
    uint32_t argument;
} pawl_move;

typedef struct {
    uint64_t code; /* Just behind the call that announced it. */
    uint64_t is_write;
} pawl_job_access;

typedef struct {
    uint64_t first_move;
    uint64_t move_count;
    uint64_t interruptions;
    uint64_t last_step;
    uint64_t triple_step; /* The same for an atomicity violation; 0 for a failure. */
    uint64_t triple_name;
    pawl_job_access triple[3];
} pawl_job_finding;

typedef enum {
    PAWL_TOLD_READ,
    PAWL_TOLD_WRITE,
    PAWL_TOLD_GAP,      /* Accesses are left out. */
    PAWL_TOLD_HANDLER,  /* subject: the handler that starts */
    PAWL_TOLD_HARDWARE, /* subject: the function that steps */
    PAWL_TOLD_FIRING,   /* subject: the line that is pended */
    PAWL_TOLD_STALL,    /* subject: the microseconds that pass; value: whether the alarm rings */
    PAWL_TOLD_DELAY,    /* subject: the microseconds that pass before a firing */
    PAWL_TOLD_CHOICE,   /* subject: the number of choices; value: the one taken */
    PAWL_TOLD_SWITCH,   /* From `task` to `successor`, or sleep if unnamed. value: it has ended */
} pawl_told_kind;

/* A task or a thread. The name is empty for none, and has no terminator if it is full. */
typedef struct {
    char name[PAWL_JOB_NAME_MAX];
    uint32_t instance;
} pawl_told_task;

/* One thing that happened in a replay. */
typedef struct {
    uint32_t kind;
    uint32_t depth;   /* How many contexts are preempted. */
    uint64_t actor;   /* The handler that runs; or else the thread's number, 0 for main. */
    uint64_t subject; /* Of an access: its address. */
    uint64_t size;
    uint64_t value;
    bool while_waiting;
    pawl_told_task task, successor;
    uint64_t frames[PAWL_JOB_FRAMES_MAX]; /* From the innermost on; 0 ends them. */
} pawl_told;

/* Addresses from `start` up to `end`. */
typedef struct {
    uint64_t start, end;
} pawl_job_range;

typedef struct {
    uint64_t version;

    struct {
        uint64_t mode;
        uint64_t seed;
        uint64_t time_us;
        uint64_t schedules;
        uint64_t interruptions;
        uint64_t preemptions;
        uint64_t stall_us;
        uint64_t patience;
        uint64_t workers;
        uint64_t shard, shards; /* From 0. */
        bool may_preempt_more;  /* The bound on preemptions is only the least. */
        bool atomicity;
        bool unreduced;
    } order;

    struct {
        bool has_ended;
        bool complete;
        bool left_out;  /* The bound on interruptions left schedules out. */
        bool stalled;   /* The bound on stalls did. */
        bool is_fewest; /* No schedule with fewer interruptions fails. */
        bool misfit;    /* The moves cannot be made on this firmware. */
        bool
            waits_for_ever; /* Unless firings come, so the patience bounds how long they may not. */
        bool never_returns;
        bool skipped_moments; /* A firing was owed while the clock jumped. */
        bool has_moments;     /* Or while it could have. */
        bool reads_clock;
        bool was_shared; /* Among workers. */
        bool overflowed; /* The search met one of its own limits. */
        bool withheld;   /* The bound `preemptions` left schedules out. */
        uint64_t preemptions;
        uint64_t moments; /* Within each sleep, at which a firing was tried. */
        uint64_t schedules;
        uint64_t covered; /* Every schedule with fewer interruptions than this is searched. */
        uint64_t elapsed_us;
        uint64_t ending; /* A digest of how a replay ended. */
        uint64_t loop_count;
        uint64_t loops[PAWL_JOB_LOOPS_MAX]; /* A block in each loop that never ends by itself. */
        uint64_t finding_count;
        uint64_t move_count;
        uint64_t story_length;
        uint64_t main;
        pawl_job_range heap, stack, thread_stacks;
    } news;

    /* A replay is given its schedule as the first finding, and fills in the triple. */
    pawl_job_finding findings[PAWL_JOB_FINDINGS_MAX];
    pawl_move moves[PAWL_JOB_MOVES_MAX];
    pawl_told story[PAWL_JOB_STORY_MAX];

    /* Runs of 8-byte values that are one word on the target, and so cannot tear; and code whose
       8-byte accesses are all to such values. Both are sorted. */
    uint64_t whole_count, whole_code_count;
    pawl_job_range wholes[PAWL_JOB_WHOLES_MAX];
    pawl_job_range whole_code[PAWL_JOB_WHOLES_MAX];

    /* The replies to all of the player's requests for steps, each behind its 16-bit size. */
    uint8_t script[PAWL_JOB_SCRIPT_MAX];
} pawl_job;
