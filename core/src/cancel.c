#include "cancel.h"
#include "ready.h"

pawl_task *pawl_task_busy_part(pawl_task *task)
{
    if (!pawl_is_asleep(&task->waiter) && !pawl_place_of(&task->waiter)) {
        return task;
    }
    /* A task's branches are the last thing that it took on. */
    const pawl_guard *latest = task->guards;
    return latest && latest->kind->busy_part ? latest->kind->busy_part(latest) : NULL;
}

void pawl_task_hasten(pawl_task *part)
{
    if (pawl_queue_remove(&part->waiter.executor->ready, &part->waiter)) {
        pawl_task_poll(part);
    }
}

void pawl_task_detach(pawl_task *task)
{
    pawl_queue *queue = pawl_parked_on(&task->waiter);
    if (queue) {
        pawl_queue_remove(queue, &task->waiter);
    }
    pawl_guard *latest = task->guards;
    if (latest && latest->kind->detach) {
        latest->kind->detach(latest);
    }
}

void pawl_task_withdraw(pawl_task *task)
{
    pawl_task_detach(task);
    if (pawl_is_asleep(&task->waiter)) {
        pawl_timers_cancel(&task->waiter);
    } else {
        pawl_tell_watcher(&task->waiter);
    }
    task->waiter.place = 0;
}
