#include "../sched/supervisor.h"

#include <pawl/insight.h>

#if PAWL_CHECKED

static struct {
    pawl_task *task; /* Whose time is running, or null. */
    uint64_t since_us;
} account;

static void charge(pawl_task *next)
{
    const uint64_t now_us = pawl_port_now().us;
    if (account.task) {
        account.task->run_us += now_us - account.since_us;
    }
    account.task = next ? next->root : NULL;
    account.since_us = now_us;
}

static void poll_timed(pawl_task *task)
{
    pawl_task *outer = account.task;
    charge(task);
    task->root->polls++;
    pawl_task_poll(task->waiter.executor, task);
    charge(outer);
}

void pawl_insight_start(void)
{
    const uint32_t state = pawl_critical_enter();
    if (!pawl_supervising.charge) {
        charge(pawl_calling_thread());
    }
    pawl_supervising.poll = poll_timed;
    pawl_supervising.charge = charge;
    pawl_supervise();
    pawl_critical_exit(state);
}

bool pawl_insight_next(pawl_task_report *report)
{
    const uint32_t state = pawl_critical_enter();
    const pawl_task *task = report->task ? report->task->next_spawned : pawl_first_spawned;
    if (task) {
        charge(account.task);
        *report = pawl_task_describe(task);
    }
    pawl_critical_exit(state);
    if (task) {
        pawl_task_measure_stack(report);
    }
    return task != NULL;
}

#else

void pawl_insight_start(void)
{
}

bool pawl_insight_next(pawl_task_report *report PAWL_UNUSED)
{
    return false;
}

#endif
