/* Cancelling a task. Call these masked. */
#pragma once

#include <pawl/driver/wait.h>
#include <pawl/select.h>

PAWL_ALWAYS_INLINE pawl_queue *pawl_parked_on(const pawl_waiter *waiter)
{
    return waiter->is_asleep || waiter->place & PAWL_PLACE_GROUP
               ? NULL
               : (pawl_queue *)(waiter->place & ~(uintptr_t)PAWL_PLACE_WATCHED);
}

/* A task with no guard has no handle, and so unless it is a branch it cannot be cancelled. */
PAWL_ALWAYS_INLINE bool pawl_may_be_cancelled(const pawl_task *task)
{
    return (uintptr_t)task->guards | task->waiter.is_branch;
}

/* Tells a watched queue that this waiter has left it or moved. */
static inline void pawl_tell_watcher(const pawl_waiter *waiter)
{
    if (!waiter->is_asleep && waiter->place & PAWL_PLACE_WATCHED) {
        pawl_watched_queue *queue = (pawl_watched_queue *)(waiter->place - PAWL_PLACE_WATCHED);
        queue->changed(queue);
    }
}

/* Takes a waiter off the queue that it is parked on, if any. Safe from any context. */
void pawl_waiter_unlink(pawl_waiter *waiter);

/* Ends a plain wait that has not been granted. Only in its executor, as it may open gaps. */
void pawl_waiter_withdraw(pawl_waiter *waiter);

/* The task, or a branch of it, that has been granted something and has yet to take it up; or NULL.
   It must run once more before the task can be cancelled. */
pawl_task *pawl_task_busy_part(pawl_task *task);
pawl_task *pawl_group_busy_part(const pawl_group *group);

/* Runs such a part now, in its executor. That returns masked at its next wait, where the caller can
   detach it. Left to take its turn, it could be granted again each time, and never be cancelled. */
void pawl_task_hasten(pawl_task *part);

/* Unlinks what is parked of a task, so that it is granted nothing more. Safe from any context. */
void pawl_task_detach(pawl_task *task);
void pawl_group_detach(const pawl_group *group);

/* Ends any wait of a task that is not busy. Only in its executor, as it may open gaps. */
void pawl_task_withdraw(pawl_task *task);
