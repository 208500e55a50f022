#include "../sched/branches.h"

#include <pawl/driver/wait.h>
#include <pawl/harness/post_mortem.h>
#include <pawl/insight.h>
#include <pawl/mutex.h>

#if PAWL_CHECKED

static const pawl_task *thread_that_serves(const pawl_task *task)
{
    const pawl_executor *executor = task->waiter.executor;
    const bool is_served = !task->is_thread && executor && executor->role == PAWL_ROLE_THREAD &&
                           executor != &pawl_cpu.main_executor;
    return is_served ? &executor->host->task : NULL;
}

static bool has_timer(const pawl_task *task)
{
    /* One that runs has none, and may be failing for a guard that is no longer there. */
    const pawl_guard *guards = task->waiter.state == PAWL_TASK_RUNNING ? NULL : task->guards;
    for (const pawl_guard *guard = guards; guard; guard = guard->next) {
        if (guard->kind->ends_waits && !guard->kind->outlives_task) {
            return true;
        }
    }
    const pawl_group *group = task->waiter.is_asleep ? NULL : pawl_group_around(&task->waiter);
    PAWL_FOR_EACH_BRANCH (branch, group) {
        if (has_timer(branch)) {
            return true;
        }
    }
    return task->waiter.is_asleep;
}

void pawl_task_summarize(const pawl_task *task, pawl_task_summary *summary)
{
    pawl_task_report report = pawl_task_describe(task);
    pawl_task_measure_stack(&report);
    /* Until its first wait, a thread's site is where it got its name. */
    const bool is_at_start = report.site->text == report.name;
    *summary = (pawl_task_summary){
        .status = {.instance = report.instance,
                   .line = report.site->line,
                   .state = report.state,
                   .priority = (uint16_t)report.priority,
                   .inherited = report.inherits ? task->waiter.priority : 0,
                   .is_thread = report.is_thread,
                   .is_unserved = report.state == PAWL_TASK_READY &&
                                  task->waiter.executor->role == PAWL_ROLE_UNSERVED,
                   .deadline_us = report.wakes_at.us,
                   .address = (uintptr_t)task,
                   .holder = (uintptr_t)report.waits_for,
                   .stack_used = (uint32_t)report.stack_used,
                   .stack_size = (uint32_t)report.stack_size},
        .name = (uintptr_t)report.name,
        .file = (uintptr_t)report.site->file,
        .code = (uintptr_t)(is_at_start ? "its start" : report.site->text),
        .next = (uintptr_t)task->next_spawned,
        .thread = (uintptr_t)thread_that_serves(task),
        .has_timer = has_timer(task),
    };
}

void pawl_call_summarize(const pawl_task *task, pawl_call_summary *summary, unsigned index)
{
    pawl_call_report call;
    *summary = (pawl_call_summary){0};
    if (pawl_insight_call(task, index, &call)) {
        *summary = (pawl_call_summary){
            {call.site->line, call.depth, call.is_branch ? call.branch + 1 : 0, (uintptr_t)task},
            (uintptr_t)call.site->file,
            (uintptr_t)call.site->text,
        };
    }
}

/* ---- Cycles of locks ---- */

/* Each task waits for the one before it. */
typedef struct chain {
    const pawl_task *task;
    const struct chain *before;
} chain;

static bool waits_for_good(const pawl_task *task)
{
    return task->waiter.state == PAWL_TASK_WAITING && !pawl_wait_may_be_cut_short(task);
}

static const pawl_task *find_behind(const chain *holder);

/* Readers wait for another reader only behind a writer. */
static const pawl_task *find_in_queue(const pawl_queue *queue, const chain *holder,
                                      bool admits_readers)
{
    const pawl_task *found = NULL;
    for (const pawl_waiter *waiter = queue->first; waiter && !found;
         waiter = waiter == queue->first->previous ? NULL : waiter->next) {
        const chain link = {(const pawl_task *)waiter, holder};
        if (waits_for_good(link.task) && (waiter->mode || !admits_readers)) {
            admits_readers = false;
            found = find_behind(&link);
        }
    }
    return found;
}

/* A task that waits for the holder, and for which the holder waits in turn; or null. */
static const pawl_task *find_behind(const chain *holder)
{
    const pawl_task *task = holder->task;
    for (const chain *link = holder->before; link; link = link->before) {
        if (link->task == task) {
            return task;
        }
    }
    const pawl_task *found =
        task->is_thread ? find_in_queue(&pawl_thread_around(task)->joiners, holder, false) : NULL;
    for (const pawl_mutex *mutex = task->held; mutex && !found; mutex = mutex->next_held) {
        found = mutex->holder == task ? find_in_queue(&mutex->waiters.queue, holder, false) : NULL;
    }
    for (const pawl_guard *guard = task->guards; guard && !found; guard = guard->next) {
        bool admits_readers;
        const pawl_queue *blocked =
            guard->kind->blocks ? guard->kind->blocks(guard, &admits_readers) : NULL;
        found = blocked ? find_in_queue(blocked, holder, admits_readers) : NULL;
    }
    return found;
}

void pawl_find_lock_cycle(const pawl_task *first, const pawl_site **site)
{
    const pawl_task *found = NULL;
    for (const pawl_task *task = first; task && !found; task = task->next_spawned) {
        found = waits_for_good(task) ? find_behind(&(chain){task, NULL}) : NULL;
    }
    *site = found ? found->site : NULL;
}

#endif

void pawl_check_exit(void)
{
    PAWL_REQUIRE(pawl_has_run || !pawl_cpu.main_executor.ready.first,
                 "main ends, and the tasks that it spawned never ran; call pawl_run");
    PAWL_REQUIRE(pawl_has_run || !pawl_cpu.threads ||
                     !pawl_cpu.threads->turns.executor.ready.first->next,
                 "main ends, and the threads that it started never ran; call pawl_run");
}
