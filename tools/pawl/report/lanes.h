/* Sorts a run's stream into lanes, one for each thing that acts. Traces and the panel
   draw these. */
#pragma once

#include "session/session.h"

/* In the order in which they are shown. */
typedef enum {
    LANE_STEPS,
    LANE_PIN,
    LANE_PWM,
    LANE_CONTROL,
    LANE_TRANSFER,
    LANE_PART_HEARS,
    LANE_PART_SAYS,
    LANE_SERIAL_OUT,
    LANE_SERIAL_IN,
    LANE_DEPTH,
    LANE_HANDLER,
    LANE_MAIN,
    LANE_THREAD,
    LANE_TASK,
} lane_kind;

typedef struct {
    lane_kind kind;
    uint64_t subject; /* The pin, the part, the line, the task's instance; or as its event's. */
    pawl_text task;
    char *name;     /* "led", "gpio16", "irq 2", "thread logger", "worker#2" */
    unsigned index; /* In order of first appearance. */
} lane;

typedef struct {
    GPtrArray *all;
    GHashTable *known;
} lanes;

/* Whether its events are the runs of a task or a thread. */
static inline bool lane_has_runs(const lane *one)
{
    return one->kind >= LANE_MAIN;
}

lanes lanes_new(void);
void lanes_clear(lanes *sorted);

/* The lane of an EVENT, a STEP_BEGUN or a BUSY, which is added if it is new. Null for a BUSY of
   nobody, and for any other message. */
const lane *lanes_find(lanes *sorted, const scenario *test, const pawl_message *message);

const lane *lanes_of_pin(lanes *sorted, const scenario *test, unsigned pin);

/* Null if there is none yet. Not for those that have runs. */
const lane *lanes_look_up(const lanes *sorted, lane_kind kind, uint64_t subject);

/* For sorting an array of pointers to lanes into the order in which they are shown. */
int lanes_compare(const void *first, const void *second);
