/* The loop that every executor runs, and the life of a task. Call these masked. */
#pragma once

#include <pawl/detail/timers.h>

#include <pawl/driver/guard.h>
#include <pawl/driver/wait.h>
#include <pawl/harness/trace.h>

/* Takes over a shut gate: runs one task or none, and returns false if the executor must stop. Null
   until a feature needs it, so that firmware without any links none of it. */
extern bool (*pawl_supervisor)(pawl_executor *executor);

static inline void pawl_task_place(pawl_task *task, pawl_secondary_executor *home,
                                   unsigned priority)
{
    PAWL_REQUIRE(priority <= PAWL_PRIORITY_MAX, "a task's priority runs from 0 to 31");
    PAWL_REQUIRE(!home || home->executor.role != PAWL_ROLE_MAIN,
                 "this executor is not started; see pawl_executor_start");
    task->waiter.executor = home ? &home->executor : &pawl_cpu.main_executor;
    task->waiter.own_priority = priority & PAWL_PRIORITY_MAX;
    task->waiter.priority =
        (uint8_t)((home ? home->executor.level : 0) << PAWL_PRIORITY_BITS | priority);
}

/* Makes a task that is nowhere else ready, from any context. */
static inline void pawl_task_schedule(pawl_task *task)
{
    pawl_make_ready(task->waiter.executor, &task->waiter);
    pawl_executor_notify(task->waiter.executor);
}

/* Readies the header of a task that works for another, in its executor and at its priority. */
PAWL_ALWAYS_INLINE void pawl_servant_prepare(pawl_task *servant, const pawl_task *master,
                                             pawl_poll *poll)
{
    pawl_executor *executor = master->waiter.executor;
    const uint8_t priority = master->waiter.priority;
    pawl_waiter *waiter = &servant->waiter;
    waiter->previous = waiter;
    waiter->place = 0;
    waiter->executor = executor;
    waiter->amount = 0;
    waiter->priority = priority;
    waiter->own_priority = 0;
    waiter->is_asleep = waiter->is_branch = waiter->mode = false;
    servant->continuation.poll = poll;
    servant->continuation.state = NULL;
    servant->guards = NULL;
#if PAWL_CHECKED
    waiter->state = PAWL_TASK_FINISHED;
    servant->root = master->root;
    servant->leases = NULL;
    servant->meter.interrupted_at = 0;
#endif
}

void pawl_task_end(pawl_task *task, bool cancelled);

PAWL_INLINE void pawl_task_note_running(pawl_task *task)
{
    if (PAWL_CHECKED) {
        pawl_running.task = task;
    }
}

PAWL_ALWAYS_INLINE void pawl_task_enter(pawl_executor *executor, pawl_task *task)
{
    executor->polled = task;
    pawl_port_unmask();
    task->continuation.poll(task);
}

/* Goes on, within the same poll, with a task that is on no queue. */
PAWL_ALWAYS_INLINE void pawl_task_resume(pawl_task *task)
{
    pawl_task_note_running(task);
    pawl_task_enter(task->waiter.executor, task);
}

PAWL_INLINE void pawl_task_note_poll(pawl_task *task)
{
    pawl_task_note_running(task);
#if PAWL_CHECKED
    pawl_waiter_note(&task->waiter, PAWL_TASK_RUNNING);
    pawl_trace_record(PAWL_EVENT_TASK, (uintptr_t)task->root, 0);
#endif
}

PAWL_ALWAYS_INLINE void pawl_task_poll(pawl_executor *executor, pawl_task *task)
{
    pawl_task_note_poll(task);
    pawl_task_enter(executor, task);
}

PAWL_INLINE void pawl_run_ready_tasks(pawl_executor *executor)
{
    for (;;) {
        while (PAWL_LIKELY(executor->gate == PAWL_GATE_OPEN && executor->ready.first)) {
            pawl_task_poll(executor, (pawl_task *)pawl_queue_pop(&executor->ready));
        }
        if (PAWL_LIKELY(executor->gate == PAWL_GATE_OPEN)) {
            return;
        }
        if (!pawl_supervisor) {
            pawl_alarm_attend(executor);
        } else if (!pawl_supervisor(executor)) {
            return;
        }
    }
}
