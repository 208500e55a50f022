/* What the tasks are doing, for a status command or a log. A release build has no tasks to show.
   In gdb, `pawl-tasks` prints the same. */
#pragma once

#include <pawl/task.h>
#include <pawl/time.h>

typedef struct {
    const char *name;
    unsigned instance; /* From 1 in a pool of several, or else 0. */
    unsigned priority;
    bool inherits; /* It runs above that priority, for the sake of a waiter. */
    pawl_task_state state;
    const void *waits_on;  /* The queue, within its object, of a task that is waiting. */
    pawl_instant wakes_at; /* Of one that sleeps. */
    const pawl_site *site; /* Its latest await. */
    uint32_t polls;
    pawl_duration time_run; /* With its handlers, but without the tasks that preempted it. */
    const pawl_task *task;
} pawl_task_report;

/* Polls and time are counted from this call on. Until then they cost nothing. */
void pawl_insight_start(void);

/* Moves on to the next task that has ever been spawned, and returns false behind the last. Start
   with a zeroed report. Safe in handlers. */
bool pawl_insight_next(pawl_task_report *report);
