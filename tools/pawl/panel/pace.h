/* Keeps a run moving, in step with the wall clock or flat out. */
#pragma once

#include "seekable_run.h"

typedef struct {
    bool is_running;
    int speed;          /* 0 is real time; each step up or down is faster or slower. */
    int64_t wall_us;    /* When it last set a goal. */
    double owed_us;     /* Virtual time that is due, and too short to ask for. */
    uint64_t stride_us; /* Of each goal when flat out. */
} pace;

void pace_start(pace *clock);
void pace_change(pace *clock, int steps);

/* "×1", "flat out" */
const char *pace_name(const pace *clock);

/* Does a frame's work, until a time on the monotonic clock at most. */
void pace_work(pace *clock, seekable_run *machine, int64_t deadline_us);
