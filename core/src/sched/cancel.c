#include "cancel.h"
#include "branches.h"

/* Whatever puts a waiter to sleep links this. */
#pragma weak pawl_timers_cancel

void pawl_waiter_unlink(pawl_waiter *waiter)
{
    pawl_queue *queue = pawl_parked_on(waiter);
    if (queue) {
        pawl_queue_remove(queue, waiter);
    }
}

void pawl_waiter_withdraw(pawl_waiter *waiter)
{
    if (waiter->is_asleep) {
        pawl_timers_cancel(waiter);
    } else {
        pawl_waiter_unlink(waiter);
        pawl_tell_watcher(waiter);
    }
    waiter->place = 0;
}

pawl_task *pawl_task_busy_part(pawl_task *task)
{
    if (!task->waiter.is_asleep && !task->waiter.place) {
        return task;
    }
    const pawl_group *group = pawl_group_around(&task->waiter);
    return group ? pawl_group_busy_part(group) : NULL;
}

/* A winner is busy until it has cancelled the rest. */
pawl_task *pawl_group_busy_part(const pawl_group *group)
{
    PAWL_FOR_EACH_BRANCH (branch, group) {
        pawl_task *part = pawl_task_busy_part(branch);
        if (part) {
            return part;
        }
    }
    return group->winner == PAWL_NO_WINNER ? NULL : &pawl_branch_at(group, group->winner)->task;
}

void pawl_task_hasten(pawl_task *part)
{
    if (pawl_queue_remove(&part->waiter.executor->ready, &part->waiter)) {
        pawl_task_poll(part->waiter.executor, part);
    }
}

void pawl_task_detach(pawl_task *task)
{
    pawl_waiter_unlink(&task->waiter);
    pawl_group_detach(pawl_group_around(&task->waiter));
    pawl_guard *latest = task->guards;
    if (latest && latest->kind->detach) {
        latest->kind->detach(latest);
    }
}

void pawl_group_detach(const pawl_group *group)
{
    PAWL_FOR_EACH_BRANCH (branch, group) {
        if (pawl_branch_index(&branch->waiter) != group->winner) {
            pawl_task_detach(branch);
        }
    }
}

/* The task stays in its group meanwhile, so that the branches' cleanups still inherit. */
void pawl_task_withdraw(pawl_task *task)
{
    pawl_task_detach(task);
    pawl_group *group = pawl_group_around(&task->waiter);
    PAWL_FOR_EACH_BRANCH (branch, group) {
        pawl_task_withdraw(branch);
        pawl_guards_release(branch, true);
        group->live &= (uint8_t) ~(1U << pawl_branch_index(&branch->waiter));
    }
    pawl_waiter_withdraw(&task->waiter);
}
