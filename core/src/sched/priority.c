/* Priority inheritance. A priority is always worked out afresh, never saved and restored, so the
   order of locks, unlocks and timeouts cannot leave it wrong.

   A task and all its branches have one priority, whichever of them holds the lock: a timeout, a
   rival or an abort releases it as surely as an unlock does. */
#include "../sync/loan.h"
#include "branches.h"
#include "cancel.h"

void (*pawl_loan_reviewer)(uint8_t *borrower, pawl_task *holder, unsigned priority);

pawl_task *pawl_task_parent(const pawl_task *task)
{
    return task->waiter.is_branch ? ((const pawl_branch *)task)->group->parent : NULL;
}

pawl_task *pawl_task_root(pawl_task *task)
{
    while (pawl_task_parent(task)) {
        task = pawl_task_parent(task);
    }
    return task;
}

unsigned pawl_priority_inherited(const pawl_task *task)
{
    unsigned priority = 0;
    for (const pawl_guard *guard = task->guards; guard; guard = guard->next) {
        const unsigned lent = guard->kind->lends ? guard->kind->lends(guard) : 0;
        priority = lent > priority ? lent : priority;
    }
    PAWL_FOR_EACH_BRANCH (branch, pawl_group_around(&task->waiter)) {
        const unsigned lent = pawl_priority_inherited(branch);
        priority = lent > priority ? lent : priority;
    }
    return priority;
}

/* Gives a waiter another priority, and its place in any queue to match. */
static void move(pawl_waiter *waiter, unsigned priority)
{
    pawl_queue *queue = pawl_parked_on(waiter) ? pawl_parked_on(waiter) : &waiter->executor->ready;
    const bool is_queued = !waiter->is_asleep && pawl_queue_remove(queue, waiter);
    waiter->priority = (uint8_t)priority;
    if (is_queued) {
        pawl_queue_push(queue, waiter);
        pawl_tell_watcher(waiter);
    }
    if (pawl_cpu.threads) {
        pawl_executor_notify(pawl_task_root((pawl_task *)waiter)->waiter.executor);
    }
}

void pawl_priority_set(pawl_task *task, unsigned priority)
{
    if (priority == task->waiter.priority) {
        return;
    }
    move(&task->waiter, priority);
    PAWL_FOR_EACH_BRANCH (branch, pawl_group_around(&task->waiter)) {
        pawl_priority_set(branch, task->waiter.priority);
    }
    for (pawl_guard *guard = task->guards; guard; guard = guard->next) {
        pawl_waiter *servant = guard->kind->servant ? guard->kind->servant(guard) : NULL;
        if (servant) {
            move(servant, task->waiter.priority);
        }
    }
}

void pawl_priority_review(pawl_task *task)
{
    pawl_task *root = pawl_task_root(task);
    const unsigned base = pawl_base_priority(&root->waiter);
    const unsigned inherited = pawl_priority_inherited(root);
    pawl_priority_set(root, inherited > base ? inherited : base);
}
