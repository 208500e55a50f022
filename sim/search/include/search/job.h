/* What `pawl` asks of a machine that is to search or replay, and what it learns. Both map this from
   one file, as do the search's workers. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    JOB_VERSION = 4,
    JOB_SCRIPT_MAX = 4 << 20,
    JOB_RANGES_MAX = 1 << 16,
    JOB_FINDINGS_MAX = 4096,
    JOB_MOVES_MAX = 1 << 22, /* Of all findings together. */
    JOB_LOOPS_MAX = 64,
    JOB_STORY_MAX = 1 << 14,
    JOB_FRAMES_MAX = 10,
    JOB_THREADS_MAX = 64, /* Of one priority, and ready at once. */
    JOB_NAME_MAX = 48,
    JOB_ENDINGS = (1 << 21) - 1, /* A digest of an ending runs from 1 to this. */
    /* A schedule with this many waits is taken for one that never ends. */
    JOB_WAITS_MAX = 50000,
    /* Firmware that never returns is followed for this many times its patience. */
    JOB_HORIZON_FACTOR = 4,
};

#define JOB_UNBOUNDED UINT64_MAX

typedef enum { JOB_EXHAUST, JOB_SAMPLE, JOB_REPLAY } job_mode;

/* Tokens store these numbers. */
typedef enum {
    MOVE_NONE,     /* Code goes on; if it waits, time passes. */
    MOVE_FIRE,     /* argument: which of the sources that still owe a firing */
    MOVE_CHOOSE,   /* argument: the value, or the moment within a sleep */
    MOVE_STALL,    /* Time passes while code runs, up to the next alarm or stimulus. */
    MOVE_APPROACH, /* Time passes while code waits, up to just before the next thing due. */
    MOVE_WAIT,     /* The running loop is a wait. At a choice: all choices from here on are 0. */
    MOVE_ROTATE,   /* An equal thread takes over. argument: its place in the queue */
} move_kind;

/* A step is a place where a move could be made. Their numbers depend on no reduction. */
typedef struct {
    uint64_t step;
    uint32_t kind;
    uint32_t argument;
} move;

typedef struct {
    uint32_t code; /* The instruction; or if that is the C library's, the call that led there. */
    uint32_t is_write;
} job_access;

typedef struct {
    uint64_t first_move;
    uint64_t move_count;
    uint64_t interruptions;
    uint64_t last_step;
    uint64_t triple_step; /* The same for an atomicity violation; 0 for a failure. */
    uint64_t triple_name;
    job_access triple[3];
} job_finding;

typedef enum {
    STORY_READ,
    STORY_WRITE,
    STORY_GAP,      /* Accesses are left out. */
    STORY_HANDLER,  /* subject: the handler that starts */
    STORY_HARDWARE, /* subject: the function that steps */
    STORY_FIRING,   /* subject: the line that is pended */
    STORY_STALL,    /* subject: the microseconds that pass; value: whether the alarm rings */
    STORY_DELAY,    /* subject: the microseconds that pass before a firing */
    STORY_CHOICE,   /* subject: the number of choices; value: the one taken */
    STORY_SWITCH,   /* From `task` to `successor`, or sleep if unnamed. value: it has ended */
} story_event_kind;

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
    uint64_t subject; /* Of an access: its address. */
    uint64_t size;
    uint64_t value;
    bool while_waiting;
    story_task task, successor;
    uint32_t frames[JOB_FRAMES_MAX]; /* From the innermost on; 0 ends them. */
} story_event;

typedef enum { CODE_OF_LIBRARY, CODE_OF_PAWL, CODE_OF_USER } code_owner;

typedef struct {
    uint32_t start, end;
    code_owner owner;
} job_code_range;

typedef struct {
    job_mode mode;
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
    bool is_brief;          /* A complete search is not taken on to more preemptions and moments. */
    bool atomicity;
    bool unreduced;
} job_order;

typedef struct {
    bool has_ended;
    bool complete;
    bool left_out;       /* The bound on interruptions left schedules out. */
    bool stalled;        /* The bound on stalls did. */
    bool withheld;       /* The bound `preemptions` did. */
    bool is_fewest;      /* No schedule with fewer interruptions fails. */
    bool misfit;         /* The moves cannot be made on this firmware. */
    bool waits_for_ever; /* Unless firings come, so the patience bounds how long they may not. */
    bool never_returns;
    bool skipped_moments; /* A firing was owed while the clock jumped. */
    bool has_moments;     /* Or while it could have. */
    bool reads_clock;
    bool was_shared; /* Among workers. */
    bool overflowed; /* The search met one of its own limits. */
    uint64_t preemptions;
    uint64_t moments; /* Within each sleep, at which a firing was tried. */
    uint64_t schedules;
    uint64_t covered; /* Every schedule with fewer interruptions than this is searched. */
    uint64_t elapsed_us;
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
