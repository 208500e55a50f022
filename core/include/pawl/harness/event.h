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
} pawl_event_kind;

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
