#include "cancel.h"
#include "supervisor.h"

#include <pawl/insight.h>

#if PAWL_CHECKED

/* The time of all polls that have ended. What it grows by during a poll preempted that one. */
static uint64_t accounted_us;

static void poll_timed(pawl_task *task)
{
    pawl_task *root = task->root;
    const uint64_t start_us = pawl_port_now().us - accounted_us;
    root->polls++;
    pawl_task_poll(task);
    const uint64_t own_us = pawl_port_now().us - accounted_us - start_us;
    root->run_us += own_us;
    accounted_us += own_us;
}

void pawl_insight_start(void)
{
    const uint32_t state = pawl_critical_enter();
    pawl_supervising.poll = poll_timed;
    pawl_supervise();
    pawl_critical_exit(state);
}

bool pawl_insight_next(pawl_task_report *report)
{
    const uint32_t state = pawl_critical_enter();
    const pawl_task *task = report->task ? report->task->next_spawned : pawl_trace.first_spawned;
    if (task) {
        const pawl_waiter *waiter = &task->waiter;
        *report = (pawl_task_report){
            .name = task->name,
            .instance = task->instance,
            .priority = waiter->own_priority,
            .inherits = waiter->executor && waiter->priority > pawl_base_priority(waiter),
            .state = (pawl_task_state)waiter->state,
            .waits_on = waiter->state == PAWL_TASK_WAITING ? pawl_parked_on(waiter) : NULL,
            .wakes_at = {waiter->state == PAWL_TASK_SLEEPING ? waiter->deadline_us : 0},
            .site = task->site,
            .polls = task->polls,
            .time_run = {task->run_us},
            .task = task,
        };
    }
    pawl_critical_exit(state);
    return task != NULL;
}

#else

void pawl_insight_start(void)
{
}

bool pawl_insight_next(pawl_task_report *report __attribute__((unused)))
{
    return false;
}

#endif
