/* The outermost lock is the mutex itself. Each inner one is a guard of the task or branch that took
   it, so that it ends if that one is cancelled. */
#include "../checks/rules.h"

#include <pawl/recursive_mutex.h>

static void end_inner_hold(pawl_recursive_hold *hold)
{
    hold->mutex->inner_holds--;
    hold->mutex = NULL;
}

static void release(pawl_guard *guard, bool cancelled)
{
    pawl_recursive_hold *hold = (pawl_recursive_hold *)guard;
    PAWL_REQUIRE_AT(cancelled, "a task ends while it holds a mutex", hold->site, NULL);
    end_inner_hold(hold);
}

static void moved(pawl_guard *guard, pawl_task *holder)
{
    ((pawl_recursive_hold *)guard)->task = holder;
}

static const pawl_guard_kind kind = {.release = release, .moved = moved};

/* Whether the task holds it, or runs as a branch of the holder. No other context can change that,
   so it needs no mask. */
static bool is_inside(const pawl_recursive_mutex *mutex, const pawl_task *task)
{
    const pawl_task *holder = mutex->outermost.holder;
    while (task && task != holder) {
        task = pawl_task_parent(task);
    }
    return task != NULL;
}

/* Returns false if this is the outermost lock. */
static bool lock_again(pawl_recursive_mutex *mutex, pawl_recursive_hold *hold, pawl_task *task,
                       const pawl_site *site)
{
    PAWL_REQUIRE_AT(!hold->mutex, "this hold is already in use, or did not start as zero", site,
                    hold->guard.kind == &kind ? hold->site : NULL);
    if (!is_inside(mutex, task)) {
        return false;
    }
    pawl_require_lasting(hold);
    *hold = (pawl_recursive_hold){.mutex = mutex, .task = task, .site = site};
    mutex->inner_holds++;
    const uint32_t state = pawl_critical_enter();
    pawl_guard_add(task, &hold->guard, &kind);
    pawl_critical_exit(state);
    return true;
}

pawl_status pawl_recursive_mutex_lock_start(pawl_waiter *waiter, pawl_recursive_mutex *mutex,
                                            pawl_recursive_hold *hold, const pawl_site *site)
{
    if (!lock_again(mutex, hold, (pawl_task *)waiter, site)) {
        return pawl_mutex_lock_start(waiter, &mutex->outermost, site);
    }
    pawl_require_may_wait(waiter);
    return PAWL_DONE;
}

bool pawl_recursive_mutex_take(pawl_recursive_mutex *mutex, pawl_recursive_hold *hold,
                               pawl_task *task, const pawl_site *site)
{
    return lock_again(mutex, hold, task, site) || pawl_mutex_take(&mutex->outermost, task, site);
}

void pawl_recursive_mutex_give(pawl_recursive_mutex *mutex, pawl_recursive_hold *hold,
                               const pawl_site *site)
{
    if (hold->mutex != mutex) {
        PAWL_REQUIRE_AT(!mutex->inner_holds,
                        "a recursive mutex's outermost hold is unlocked before an inner one", site,
                        NULL);
        pawl_mutex_give(&mutex->outermost, site);
        return;
    }
    PAWL_REQUIRE_AT(pawl_caller_is(hold->task), "a mutex is unlocked by other than its holder",
                    site, hold->site);
    const uint32_t state = pawl_critical_enter();
    pawl_guard_remove(hold->task, &hold->guard);
    pawl_critical_exit(state);
    end_inner_hold(hold);
}
