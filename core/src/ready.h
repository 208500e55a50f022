/* The loop that every executor runs. */
#pragma once

#include "timers.h"

#include <pawl/trace.h>
#include <pawl/wait.h>

/* Entered and left masked. */
static inline void pawl_run_ready_tasks(pawl_executor *executor)
{
    for (;;) {
        while (__builtin_expect(executor->alarm_rang, false)) {
            executor->alarm_rang = false;
            pawl_timers_expire(executor);
        }
        pawl_task *task = (pawl_task *)pawl_queue_pop(&executor->ready);
        if (!task) {
            return;
        }
        pawl_waiter_note(&task->waiter, PAWL_TASK_RUNNING);
        pawl_trace_record(PAWL_EVENT_TASK, (uintptr_t)task, 0);
        pawl_port_unmask();
        /* "Done" means that an async function ended, and its caller goes on. */
        while (!task->continuation.poll(task).suspended) {
        }
    }
}
