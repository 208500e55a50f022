#include "deadlocks.h"

#include "machine.h"

#include <pawl/mutex.h>
#include <pawl/rwlock.h>

/* What marks a guard as a hold on a read-write lock. Null until somebody has asked for one. */
static const pawl_guard_kind *hold_kind;

/* Each task waits for the one before it. */
typedef struct chain {
    const pawl_task *task;
    const struct chain *before;
} chain;

/* A branch may lose its select, and a task with a handle may be aborted. */
static bool waits_for_good(const pawl_task *task)
{
    for (const pawl_guard *guard = task->guards; guard; guard = guard->next) {
        if (guard->kind->outlives_task) {
            return false;
        }
    }
    return task->waiter.state == PAWL_TASK_WAITING && !task->waiter.is_branch;
}

static void check_those_behind(const chain *holder);

/* Readers wait for another reader only behind a writer. */
static void check_queue(const pawl_queue *queue, const chain *holder, bool admits_readers)
{
    for (const pawl_waiter *waiter = queue->first; waiter;
         waiter = waiter == queue->first->previous ? NULL : waiter->next) {
        const chain link = {(const pawl_task *)waiter, holder};
        if (waits_for_good(link.task) && (waiter->mode || !admits_readers)) {
            admits_readers = false;
            check_those_behind(&link);
        }
    }
}

static void check_those_behind(const chain *holder)
{
    const pawl_task *task = holder->task;
    for (const chain *link = holder->before; link; link = link->before) {
        if (link->task == task) {
            pawl_fail(PAWL_FAULT_DEADLOCK,
                      "this wait is in a cycle, in which each waits for the next to unlock or end",
                      task->site, NULL);
        }
    }
    if (task->is_thread) {
        check_queue(&pawl_thread_around(task)->joiners, holder, false);
    }
    for (const pawl_mutex *mutex = task->held; mutex; mutex = mutex->next_held) {
        if (mutex->holder == task) {
            check_queue(&mutex->waiters.queue, holder, false);
        }
    }
    for (const pawl_guard *guard = task->guards; guard; guard = guard->next) {
        if (guard->kind == hold_kind) {
            const pawl_rwlock *lock = ((const pawl_rwlock_hold *)guard)->lock;
            check_queue(&lock->turnstile.waiters.queue, holder, !lock->is_exclusive);
        }
    }
}

/* A handler that waits may have come in the middle of anything. */
void pawl_deadlocks_check(void)
{
    if ((!pawl_threads && !hold_kind) || pawl_sim.level) {
        return;
    }
    for (const pawl_task *task = pawl_trace.first_spawned; task; task = task->next_spawned) {
        if (waits_for_good(task)) {
            check_those_behind(&(chain){task, NULL});
        }
    }
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker names these. */

__typeof__(pawl_rwlock_lock_start) __real_pawl_rwlock_lock_start;

pawl_status __wrap_pawl_rwlock_lock_start(pawl_waiter *waiter, pawl_rwlock *lock,
                                          pawl_rwlock_hold *hold, bool writes,
                                          const pawl_site *site)
{
    const pawl_status status = __real_pawl_rwlock_lock_start(waiter, lock, hold, writes, site);
    const char *node = (const char *)lock->holds.first;
    if (node && !hold_kind) {
        hold_kind =
            ((const pawl_rwlock_hold *)(node - offsetof(pawl_rwlock_hold, node)))->guard.kind;
    }
    return status;
}

/* NOLINTEND(bugprone-reserved-identifier) */
