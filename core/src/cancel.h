/* Cancelling a task. Call these masked. */
#pragma once

#include <pawl/wait.h>

static inline pawl_queue *pawl_parked_on(const pawl_waiter *waiter)
{
    return pawl_is_asleep(waiter)
               ? NULL
               : (pawl_queue *)(pawl_place_of(waiter) & ~(uintptr_t)PAWL_PLACE_WATCHED);
}

/* A task with no guard has no handle, and so unless it is a branch it cannot be cancelled. */
static inline bool pawl_may_be_cancelled(const pawl_task *task)
{
    return (PAWL_MAY_USE(pawl_feature_handles) && task->guards) || pawl_is_branch(&task->waiter);
}

/* Tells a watched queue that this waiter has left it or moved. */
static inline void pawl_tell_watcher(const pawl_waiter *waiter)
{
    if (!pawl_is_asleep(waiter) && pawl_place_of(waiter) & PAWL_PLACE_WATCHED) {
        pawl_watched_queue *queue = (pawl_watched_queue *)pawl_parked_on(waiter);
        queue->changed(queue);
    }
}

/* The task, or a branch of it, that has been granted something and has yet to take it up; or NULL.
   It must run once more before the task can be cancelled. */
pawl_task *pawl_task_busy_part(pawl_task *task);

/* Runs such a part now, in its executor. That returns masked at its next wait, where the caller can
   detach it. Left to take its turn, it could be granted again each time, and never be cancelled. */
void pawl_task_hasten(pawl_task *part);

/* Unlinks what is parked of a task, so that it is granted nothing more. Safe from any context. */
void pawl_task_detach(pawl_task *task);

/* Ends the wait of a task that is not busy. Only in its executor, as it may open gaps. */
void pawl_task_withdraw(pawl_task *task);
