/* How a task or a thread stands. It is worked out when asked for, so that no switch pays for it. */
#include "../sched/branches.h"
#include "../sched/cancel.h"

#include <pawl/driver/wait.h>
#include <pawl/insight.h>
#include <pawl/mutex.h>

#if PAWL_CHECKED

static const pawl_task *holder_awaited_by(const pawl_task *task)
{
    const pawl_group *group = pawl_group_around(&task->waiter);
    if (!group) {
        return pawl_mutex_awaited_holder(&task->waiter);
    }
    PAWL_FOR_EACH_BRANCH (branch, group) {
        const pawl_task *holder = holder_awaited_by(branch);
        if (holder) {
            return holder;
        }
    }
    return NULL;
}

/* Its own task stays noted as running, while it runs others. */
static bool is_in_pawl_run(const pawl_task *task)
{
    return task->is_thread && task->waiter.state == PAWL_TASK_RUNNING &&
           pawl_thread_around(task)->running != task;
}

static pawl_task_state state_of(const pawl_task *task)
{
    const bool has_processor = pawl_running.task && pawl_running.task->root == task;
    if (is_in_pawl_run(task)) {
        return PAWL_TASK_WAITING;
    }
    return task->waiter.state == PAWL_TASK_RUNNING && !has_processor
               ? PAWL_TASK_PREEMPTED
               : (pawl_task_state)task->waiter.state;
}

pawl_task_report pawl_task_describe(const pawl_task *task)
{
    static const pawl_site in_pawl_run = {.file = "", .text = "pawl_run()"};
    const pawl_waiter *waiter = &task->waiter;
    const bool waits = waiter->state == PAWL_TASK_WAITING;
    const void *place = pawl_group_around(waiter);
    place = place ? place : pawl_parked_on(waiter);
    return (pawl_task_report){
        .name = task->name,
        .instance = task->instance,
        .is_thread = task->is_thread,
        .priority = waiter->own_priority,
        .inherits = waiter->executor && waiter->priority > pawl_base_priority(waiter),
        .state = state_of(task),
        .waits_on = waits ? place : NULL,
        .waits_for = waits ? holder_awaited_by(task) : NULL,
        .wakes_at = {waiter->state == PAWL_TASK_SLEEPING ? waiter->deadline_us : 0},
        .site = is_in_pawl_run(task) ? &in_pawl_run : task->site,
        .polls = task->polls,
        .time_run = {task->run_us},
        .task = task,
    };
}

void pawl_task_measure_stack(pawl_task_report *report)
{
    const bool is_stack_real = PAWL_PORT_STACK_BYTES(1) != 0;
    if (is_stack_real && report->is_thread) {
        const pawl_thread *thread = pawl_thread_around(report->task);
        if (thread->stack.memory) {
            report->stack_size = pawl_thread_stack_top(thread) - (uintptr_t)thread->stack.limit;
            report->stack_used = pawl_cpu.threads->stack_used(thread);
        }
    }
}

#endif
