/* The events of a trace. The numbers of their kinds travel over the link. */
#pragma once

#include <stdint.h>

typedef enum {
    PAWL_EVENT_TASK,       /* subject: the pawl_task that goes on; value: flags from below */
    PAWL_EVENT_IRQ,        /* subject: the firmware's line whose handler starts */
    PAWL_EVENT_PIN,        /* subject: the pin; value: its new level */
    PAWL_EVENT_SERIAL_OUT, /* subject: the count of bytes written before; value: how many more */
    PAWL_EVENT_SERIAL_IN,  /* value: how many bytes arrived */
    PAWL_EVENT_DEPTH, /* value: the pawl_idle_depth of this sleep, which is not the last one's */
    PAWL_EVENT_PWM,   /* subject: the pin, and above its byte the millihertz; value: the duty in ppm
                       */
    PAWL_EVENT_CONTROL,    /* subject: the control, and above its byte the part; value: its value */
    PAWL_EVENT_TRANSFER,   /* At its end. subject: a pawl_transfer_summary; value: its number */
    PAWL_EVENT_PART_HEARS, /* subject: a serial part; value: a byte from the firmware */
    PAWL_EVENT_PART_SAYS,  /* Likewise, to the firmware. */
    PAWL_EVENT_FLASH,      /* subject: a pawl_flash_summary; value: the place of its tear */
    PAWL_EVENT_RESET,      /* value: a pawl_reset_cause. The chip then lets go of its pins, */
    PAWL_EVENT_RESTART,    /* and the firmware starts again. */
} pawl_event_kind;

/* What a loss of power leaves of a write or an erase. A place is an offset into that. */
typedef enum {
    PAWL_TEAR_NONE,       /* It has only just begun. */
    PAWL_TEAR_STOPS,      /* All is done up to the place, and half the bits there. */
    PAWL_TEAR_HALF_DONE,  /* Half the bits of every byte. */
    PAWL_TEAR_END_DONE,   /* All from the place on. */
    PAWL_TEAR_LACKS_BIT,  /* All but one bit at the place. */
    PAWL_TEAR_LACKS_PAIR, /* The same, and that bit of the last byte that changes. */
} pawl_tear_shape;

typedef union {
    uint64_t word;
    struct {
        uint64_t offset : 26, size : 26;
        uint64_t part : 8; /* 0 for the storage. */
        uint64_t erases : 1;
        uint64_t shape : 3; /* A pawl_tear_shape. */
    };
} pawl_flash_summary;

/* The depth of a sleep that no counter bounds. */
enum { PAWL_ANY_DEPTH = 255 };

enum {
    PAWL_RUN_IS_RESUMED = 1, /* A thread had preempted it. */
    PAWL_RUN_IS_THREAD = 2,  /* The player adds this one. */
};

/* How a task, or a wait of one, has come to an end other than by a grant. */
typedef enum {
    PAWL_ENDING_RETURN,
    PAWL_ENDING_ABORT,
    PAWL_ENDING_TIMEOUT,
    PAWL_ENDING_CANCEL, /* A branch of a select has lost. */
} pawl_wait_ending;

typedef struct {
    uint64_t time_us;
    uint64_t subject;
    uint32_t kind;
    uint32_t value;
} pawl_event;
