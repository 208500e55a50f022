/* The loop that every executor runs. */
#pragma once

#include "timers.h"

#include <pawl/trace.h>
#include <pawl/wait.h>

/* Entered and left masked. */
PAWL_INLINE void pawl_run_ready_tasks(pawl_executor *executor)
{
    for (;;) {
        /* One comparison asks both whether a task is ready and whether timers come first. */
        while (__builtin_expect((uintptr_t)executor->ready.first > executor->alarm_gate, true)) {
            pawl_task *task = (pawl_task *)pawl_queue_pop(&executor->ready);
            pawl_waiter_note(&task->waiter, PAWL_TASK_RUNNING);
            pawl_trace_record(PAWL_EVENT_TASK, (uintptr_t)task, 0);
            pawl_port_unmask();
            task->continuation.poll(task);
        }
        if (__builtin_expect(!executor->alarm_gate, true)) {
            return;
        }
        pawl_timers_expire(executor);
    }
}
