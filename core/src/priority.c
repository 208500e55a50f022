/* Priority inheritance. A priority is always worked out afresh, never saved and restored, so the
   order of locks, unlocks and timeouts cannot leave it wrong. */
#include "cancel.h"

#include <pawl/select.h>
#include <pawl/wait.h>

pawl_task *pawl_task_parent(const pawl_task *task)
{
    return pawl_is_branch(&task->waiter) ? ((const pawl_branch *)task)->group->parent : NULL;
}

pawl_task *pawl_task_root(pawl_task *task)
{
    while (pawl_task_parent(task)) {
        task = pawl_task_parent(task);
    }
    return task;
}

static unsigned rightful_priority(pawl_task *task)
{
    const pawl_task *parent = pawl_task_parent(task);
    unsigned priority = parent ? parent->waiter.priority : pawl_base_priority(&task->waiter);
    for (const pawl_guard *guard = task->guards; guard; guard = guard->next) {
        const unsigned lent = guard->kind->lends ? guard->kind->lends(guard) : 0;
        priority = lent > priority ? lent : priority;
    }
    return priority;
}

void pawl_priority_move(pawl_waiter *waiter, unsigned priority)
{
    pawl_queue *queue = pawl_parked_on(waiter) ? pawl_parked_on(waiter) : &waiter->executor->ready;
    const bool is_queued = !pawl_is_asleep(waiter) && pawl_queue_remove(queue, waiter);
    waiter->priority = (uint8_t)priority;
    if (is_queued) {
        pawl_queue_push(queue, waiter);
        pawl_tell_watcher(waiter);
    }
    if (pawl_threads) {
        pawl_executor_notify(pawl_task_root((pawl_task *)waiter)->waiter.executor);
    }
}

void pawl_priority_review(pawl_task *task)
{
    const unsigned priority = rightful_priority(task);
    if (priority == task->waiter.priority) {
        return;
    }
    pawl_priority_move(&task->waiter, priority);
    for (pawl_guard *guard = task->guards; guard; guard = guard->next) {
        if (guard->kind->follows) {
            guard->kind->follows(guard);
        }
    }
}
