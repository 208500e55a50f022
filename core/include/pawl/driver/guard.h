/* What a task holds, for whoever writes a primitive: a lock, a cleanup, a timeout. Each
   is a guard on the task's list, and is released if the task is cancelled. Call these masked. */
#pragma once

#include <pawl/task.h>

PAWL_BEGIN_DECLS

/* All but the first are optional. */
typedef struct {
    /* The guard is already off the list. It may open gaps in the mask. */
    void (*release)(pawl_guard *guard, bool cancelled);
    /* The priority that the holder inherits through it. */
    unsigned (*lends)(const pawl_guard *guard);
    /* A task that works for the holder, and so follows its priority; or NULL. */
    pawl_waiter *(*servant)(pawl_guard *guard);
    /* It has passed to another holder, from a branch that finished. */
    void (*moved)(pawl_guard *guard, pawl_task *holder);
    /* Its holder is being cancelled, so nothing more may be granted to it. */
    void (*detach)(pawl_guard *guard);
    /* Whether it lives in that frame, and so ends with that async function. */
    bool (*ends_with)(const pawl_guard *guard, const pawl_call_link *frame);
#if PAWL_CHECKED
    /* Those who wait for it to go; and whether readers among them could share what it holds. */
    const pawl_queue *(*blocks)(const pawl_guard *guard, bool *admits_readers);
#endif
    bool outlives_task; /* It is released only once the task's slot is free. */
    bool ends_waits;    /* Through it, its holder's wait may end without a grant. */
} pawl_guard_kind;

struct pawl_guard {
    pawl_guard *next;
    const pawl_guard_kind *kind;
};

static inline void pawl_guard_add(pawl_task *task, pawl_guard *guard, const pawl_guard_kind *kind)
{
    *guard = (pawl_guard){task->guards, kind};
    task->guards = guard;
}

/* The task must hold it. */
static inline void pawl_guard_remove(pawl_task *task, const pawl_guard *guard)
{
    pawl_guard **link = &task->guards;
    while (PAWL_UNLIKELY(*link != guard)) {
        link = &(*link)->next;
    }
    *link = guard->next;
}

/* Whether an abort, a timeout or a rival may end the task's wait. */
static inline bool pawl_wait_may_be_cut_short(const pawl_task *task)
{
    const pawl_guard *guard = task->guards;
    while (guard && !guard->kind->ends_waits) {
        guard = guard->next;
    }
    return guard || task->waiter.is_branch;
}

/* Releases all that a task holds, the latest first; but returns the guard that outlives it. */
pawl_guard *pawl_guards_release(pawl_task *task, bool cancelled);

void pawl_guards_leave_frame(pawl_task *task, const pawl_call_link *frame);

/* Works out afresh the one priority of a task and its branches, given any of them. */
void pawl_priority_review(pawl_task *task);

/* The most that is lent to a task, or to its branches, through what they hold; or 0. */
unsigned pawl_priority_inherited(const pawl_task *task);

/* Gives a task another priority, and has its branches follow. */
void pawl_priority_set(pawl_task *task, unsigned priority);

/* The task whose branch it is, or NULL. */
pawl_task *pawl_task_parent(const pawl_task *task);

/* The task itself, or the one whose branch it is. */
pawl_task *pawl_task_root(pawl_task *task);

/* Of a task that is no branch: its priority when it inherits nothing. */
static inline unsigned pawl_base_priority(const pawl_waiter *waiter)
{
    return (unsigned)waiter->executor->level << PAWL_PRIORITY_BITS | waiter->own_priority;
}

PAWL_END_DECLS
