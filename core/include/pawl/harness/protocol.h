/* The messages between the step player and its client. docs/architecture.md tells the conversation.
   Times count microseconds from entry to main. */
#pragma once

#include <pawl/detail/compiler.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

PAWL_BEGIN_DECLS

enum {
    PAWL_PROTOCOL_VERSION = 4,
    PAWL_REPLY_MAX = 4096, /* Bytes in one reply from the client. */
    PAWL_TEXT_MAX = 1024,  /* Bytes in one text of a message. */
    PAWL_MESSAGE_NUMBERS = 6,
    PAWL_MESSAGE_TEXTS = 3,
    PAWL_MESSAGE_MAX = 2 + 10 * PAWL_MESSAGE_NUMBERS + (2 + PAWL_TEXT_MAX) * PAWL_MESSAGE_TEXTS,
};

typedef enum {
    /* Steps, from the client. */
    PAWL_STEP_END,
    PAWL_STEP_DELAY,        /* duration; or else a range, from least to most */
    PAWL_STEP_SET_PIN,      /* pin, level; most: see PAWL_ONLY_BOUNCES */
    PAWL_STEP_EXPECT_PIN,   /* pin, level */
    PAWL_STEP_WAIT_PIN,     /* pin, level, duration: the timeout */
    PAWL_STEP_HOLD,         /* pin, level, duration */
    PAWL_STEP_EDGE,         /* pin, level, least and most: since the step before */
    PAWL_STEP_PULSE,        /* The same, but since the pin last changed. */
    PAWL_STEP_DUTY,         /* pin, level, duration, least and most: time at that level */
    PAWL_STEP_WRITE_SERIAL, /* part, text, duration: how long to wait for room */
    PAWL_STEP_WAIT_SERIAL,  /* part, text, level: 1 if that is a pattern; duration: the timeout */
    PAWL_STEP_ORDER,        /* text: task names, each ended by a null byte; duration: the timeout */
    PAWL_STEP_LOOK,         /* Tells LEVELS; first, if `level` is 1, a LIVE_TASK of each task. */
    PAWL_STEP_READ_PIN,     /* pin: the client judges its level by itself. */
    PAWL_STEP_RESET,        /* level: a pawl_reset_cause */
    PAWL_STEP_WAIT_RESET,   /* level: a pawl_reset_cause; duration: the timeout */
    PAWL_STEP_PWM, /* pin; level: the least duty, and above it the most; least and most: millihertz
                    */
    /* These three have a part, its control as the level, and the first index as the least. */
    PAWL_STEP_SET_CONTROL,  /* text: values; most: as for a pin */
    PAWL_STEP_WAIT_CONTROL, /* text: the least and the most of each value; duration: the timeout */
    PAWL_STEP_TELL_CONTROL, /* most: how many VALUES to tell */
    PAWL_STEP_FAULT,    /* part, level: a pawl_bus_fault; least: times; most: its place or length */
    PAWL_STEP_TRANSFER, /* part, level: flags; least and most: how many bytes it writes and reads;
                           text: a mask and a value for each; duration: the timeout */
    PAWL_STEP_CUTS,     /* level: how often the power may fail from now on */
    PAWL_STEP_KINDS,

    PAWL_MESSAGE_SETUP = 32, /* The client's reply to HELLO. */
    PAWL_MESSAGE_PART, /* Texts: its kind, the library of that, its name. SET_CONTROLs follow it. */

    /* Requests, which make up the client's reply to PAUSED. Without a RESUME it is asked again. */
    PAWL_MESSAGE_LOOK, /* For a LIVE_TASK of each task, and a TIMER of each timer. */
    PAWL_MESSAGE_PEEK, /* For a MEMORY. */
    PAWL_MESSAGE_FORK, /* A socket follows the reply. A copy sends its process id there. */
    PAWL_MESSAGE_RESUME,

    /* Questions from the player, each answered by one reply. */
    PAWL_MESSAGE_HELLO = 64,
    PAWL_MESSAGE_WANT_STEPS,
    PAWL_MESSAGE_RECALL, /* The reply is the serial output from that offset on. */
    PAWL_MESSAGE_PAUSED,
    PAWL_MESSAGE_WANT_PARTS, /* Until a reply is empty. */

    /* News from the player. */
    PAWL_MESSAGE_SERIAL,
    PAWL_MESSAGE_PROGRESS,
    PAWL_MESSAGE_EVENT,
    PAWL_MESSAGE_STEP_BEGUN,
    PAWL_MESSAGE_BUSY, /* As an EVENT whose kind is a pawl_busy: who spends the time from now on. */
    PAWL_MESSAGE_LIVE_TASK,
    PAWL_MESSAGE_LIVE_CALL,
    PAWL_MESSAGE_TIMER, /* As a TASK, with its owner's name and its deadline alone. */
    PAWL_MESSAGE_MEMORY,
    PAWL_MESSAGE_LEVELS, /* Its word has a bit for each pin. */
    PAWL_MESSAGE_VALUES, /* In its text. */

    /* The post-mortem of a failure, and then the end of every run. */
    PAWL_MESSAGE_RECENT_EVENT,
    PAWL_MESSAGE_TASK,
    PAWL_MESSAGE_CALL, /* A pawl_call_report of the task before it, with `file` and `code`. */
    PAWL_MESSAGE_FRAME,
    PAWL_MESSAGE_SITE,        /* The fault's, and then the earlier one. */
    PAWL_MESSAGE_CULPRIT,     /* As a TASK, of the one at fault; then of its thread, if any. */
    PAWL_MESSAGE_PINS_IN_USE, /* Its word has a bit for each that was ever claimed or driven. */
    PAWL_MESSAGE_LAST_FEED,   /* As a FRAME, of a watchdog that has run out. */
    PAWL_MESSAGE_MEASURE,
    PAWL_MESSAGE_REMARK, /* Its text tells what the target knows that may explain the failure. */
    PAWL_MESSAGE_HEARD,  /* Its text is the last of what a serial part has been sent. */
    PAWL_MESSAGE_CAVEAT, /* Its text tells what a pass does not cover. It may come at any time. */
    PAWL_MESSAGE_VERDICT,
} pawl_message_kind;

/* If the pin of such a step is still not in use at the END, the END is a MISMATCH. */
static inline bool pawl_step_judges_pin(pawl_message_kind kind)
{
    return (kind >= PAWL_STEP_EXPECT_PIN && kind <= PAWL_STEP_DUTY) || kind == PAWL_STEP_READ_PIN ||
           kind == PAWL_STEP_PWM;
}

/* Of an edge within a bounce. The one that begins it has the number of those edges in its place,
   and the length of the bounce as its duration. */
enum { PAWL_ONLY_BOUNCES = 1 };

/* Steps drive the first, and may see the second: PWM that is neither off nor fully on. */
enum { PAWL_LEVEL_FLOATING = 2, PAWL_LEVEL_MODULATED };

typedef enum { PAWL_BUS_NAK, PAWL_BUS_STRETCH, PAWL_BUS_STUCK, PAWL_BUS_FAULTS } pawl_bus_fault;

typedef enum {
    PAWL_RESET_BY_POWER,
    PAWL_RESET_BY_PIN,
    PAWL_RESET_BY_REQUEST,
    PAWL_RESET_BY_WATCHDOG,
    PAWL_RESET_BY_EITHER, /* Of the last two, which are the firmware's own. */
} pawl_reset_cause;

#define PAWL_NO_RESTARTS "only the target `m33` can reset the firmware or cut its power"

/* Flags in `stream_events`. Each brings STEP_BEGUN. Only the simulator knows the last two. */
enum {
    PAWL_STREAM_EVENTS = 1,
    PAWL_STREAM_BUSY = 2,
    PAWL_STREAM_PAUSES = 4, /* In place of both others. The first pause comes before main. */
};

typedef enum { PAWL_BUSY_NOBODY, PAWL_BUSY_MAIN, PAWL_BUSY_TASK, PAWL_BUSY_HANDLER } pawl_busy;

typedef enum { PAWL_PAUSED_AT_EVENT, PAWL_PAUSED_AT_TIME, PAWL_PAUSED_AT_END } pawl_pause_cause;

/* The step of a verdict that the host gives for a board that cannot. */
#define PAWL_STEP_UNKNOWN UINT64_MAX

typedef enum {
    PAWL_VERDICT_PASSED,
    PAWL_VERDICT_MISMATCH, /* The step saw something else than it expected. */
    PAWL_VERDICT_TIMEOUT,  /* The step saw nothing in time. */
    PAWL_VERDICT_FAULT,    /* seen: a pawl_fault */
    PAWL_VERDICT_EXIT,     /* seen: the status, which is not 0 */
    PAWL_VERDICT_REFUSED,  /* The target cannot do what is asked. */
} pawl_verdict;

/* The worst that a run showed, from a target that counts instructions and was asked to. */
typedef enum {
    PAWL_MEASURE_LATENCY, /* Instructions from an interrupt to the task in `text` that it woke. */
    PAWL_MEASURE_MASKED,  /* Instructions. */
    PAWL_MEASURE_STACK,   /* Bytes. */
    PAWL_MEASURE_UNMASK_FRAME, /* As a FRAME, of where the longest masked stretch ended. */
} pawl_measure_kind;

typedef enum { PAWL_FIRMWARE_RUNNING, PAWL_FIRMWARE_ASLEEP, PAWL_FIRMWARE_EXITED } pawl_activity;

typedef struct {
    const char *bytes;
    size_t length;
} pawl_text;

/* A null string is empty. */
static inline pawl_text pawl_text_of(const char *string)
{
    return (pawl_text){string, string ? __builtin_strlen(string) : 0};
}

static inline bool pawl_text_is(pawl_text text, const char *string)
{
    return text.length == __builtin_strlen(string) &&
           (!text.length || !__builtin_memcmp(text.bytes, string, text.length));
}

typedef struct {
    uint64_t pin, level, duration_us, least_us, most_us, part;
} pawl_step;

/* How a part lies on its bus. */
typedef struct {
    uint8_t pins[4];
    uint8_t address;
    uint8_t faults[PAWL_BUS_FAULTS]; /* How many of each may come at any transfer. */
    uint32_t fault_us;               /* How long those last. */
    uint32_t baud;
} pawl_wiring;

typedef struct {
    uint16_t has_steps, has_parts;
    uint32_t baud; /* The console's; 0 if output takes no time. */
    uint64_t stream_events, seed, start_us, work_limit;
    uint32_t measure, power_cuts;
} pawl_setup;

/* Its fields share the six numbers; every target is little-endian. */
typedef struct {
    uint32_t instance, line;
    uint16_t state;
    uint16_t priority;
    uint16_t inherited; /* A waiter's `priority`, if that is more than its own; or else 0. */
    uint8_t is_thread;
    uint8_t is_unserved; /* No thread serves its executor. */
    uint64_t deadline_us;
    uint64_t address;
    uint64_t holder; /* The address of the one whose mutex it waits for. */
    uint32_t stack_used, stack_size;
} pawl_task_status;

typedef struct {
    uint64_t line, depth;
    uint64_t branch; /* Its index plus one, or 0 for a caller. */
    uint64_t task;   /* Its address. */
} pawl_call_place;

/* A run pauses once it has had `until_events`, or before its clock passes `until_us`. It does not
   tell of the first `events_known`. */
typedef struct {
    uint64_t events_known, until_events, until_us;
} pawl_pause_condition;

typedef struct {
    pawl_message_kind kind;
    union {
        uint64_t numbers[PAWL_MESSAGE_NUMBERS];
        pawl_step step;
        pawl_setup setup;
        pawl_wiring wiring;            /* PART */
        pawl_pause_condition pause_at; /* RESUME */
        uint64_t word;                 /* MEMORY */
        uint64_t version;              /* HELLO */
        uint64_t time_us;              /* WANT_STEPS, PROGRESS, and all that begin with a time */
        uint64_t offset;               /* RECALL */
        uint64_t address; /* FRAME, from the innermost on: within the instruction or the call */
        uint64_t line;    /* SITE */
        struct {
            uint64_t time_us, kind, subject, value; /* A task's subject is its instance. */
        } event; /* A transfer's value is its length in time, and two texts hold its bytes. */
        struct {
            uint64_t time_us, index; /* In the latest batch. */
        } begun;
        pawl_task_status task;
        pawl_call_place call;
        struct {
            uint64_t time_us, events, cause, activity, next_us; /* Where the clock is bound. */
        } paused;
        struct {
            uint64_t address, size; /* Up to 8 bytes. */
        } peek;
        struct {
            uint64_t kind, value, address;
        } measure;
        struct {
            uint64_t time_us, outcome, step_index, seen, seen_us, activity;
        } verdict;
    };
    union {
        pawl_text texts[PAWL_MESSAGE_TEXTS];
        struct {
            pawl_text text; /* Also the name of a task. */
            pawl_text file;
            pawl_text code; /* What stands at a site. */
        };
    };
} pawl_message;

/* Writes at most PAWL_MESSAGE_MAX bytes, and returns how many. Texts are cut at PAWL_TEXT_MAX. */
size_t pawl_message_encode(const pawl_message *message, uint8_t *bytes);

enum { PAWL_DECODE_INCOMPLETE = 0, PAWL_DECODE_MALFORMED = -1 };

/* Returns how many bytes the message took, or one of the above. Its texts point into `bytes`. */
ptrdiff_t pawl_message_decode(pawl_message *message, const uint8_t *bytes, size_t size);

PAWL_END_DECLS
