/* What tasks and threads are doing, for a status command or a log. A release build has none to
   show. In gdb, `pawl-tasks` prints the same. */
#pragma once

#include <pawl/task.h>
#include <pawl/time.h>

PAWL_BEGIN_DECLS

typedef struct {
    const char *name;
    unsigned instance; /* From 1 in a pool of several, or else 0. */
    bool is_thread;
    unsigned priority;
    bool inherits; /* It runs above that priority, for the sake of a waiter. */
    pawl_task_state state;
    const void *waits_on;       /* The queue, within its object, of a task that is waiting. */
    const pawl_task *waits_for; /* Who holds the mutex, if it waits for one. */
    pawl_instant wakes_at;      /* Of one that sleeps. */
    const pawl_site *site;      /* Its latest await. */
    uint32_t polls;             /* How often it has started, or gone on from a wait. */
    pawl_duration
        time_run; /* With its handlers, but without tasks and threads that preempted it. */
    size_t stack_used, stack_size; /* Of a thread but main. Both are 0 on the simulator. */
    const pawl_task *task;
} pawl_task_report;

/* Polls and time are counted from this call on. Until then they cost nothing. */
void pawl_insight_start(void);

/* Moves on to the next task or thread that has ever been started, and returns false behind the
   last. Start with a zeroed report. Safe in handlers. */
bool pawl_insight_next(pawl_task_report *report);

/* An await, besides its `site`, in which a task stands. */
typedef struct {
    const pawl_site *site;
    unsigned depth; /* How many selects' branches lie around it. */
    bool
        is_branch; /* It is where a branch of the select before it waits. If not, it is a caller. */
    unsigned branch;
} pawl_call_report;

/* Gives those in turn, from index 0 and from the innermost on; false past the last. Call it masked.
 */
bool pawl_insight_call(const pawl_task *task, unsigned index, pawl_call_report *report);

/* ---- What that is made of. Neither touches the mask; call the first masked. ---- */

pawl_task_report pawl_task_describe(const pawl_task *task);
void pawl_task_measure_stack(pawl_task_report *report);

PAWL_END_DECLS
