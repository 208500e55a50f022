#include "../checks/rules.h"
#include "loan.h"

#include <pawl/rwlock.h>

/* A waiter's `destination` is its hold, and its `mode` says that it writes. */

/* The one hold that inherits, or NULL. To review every reader would take a masked stretch that
   grows with their number. */
static pawl_rwlock_hold *earliest_hold(const pawl_rwlock *lock)
{
    return lock->holds.first ? PAWL_CONTAINER_OF(lock->holds.first, pawl_rwlock_hold, node) : NULL;
}

static unsigned lends(const pawl_guard *guard)
{
    const pawl_rwlock_hold *hold = (const pawl_rwlock_hold *)guard;
    const bool inherits = hold == earliest_hold(hold->lock);
    return inherits ? pawl_priority_lent(&hold->lock->turnstile.waiters.queue, hold->task) : 0;
}

/* Most holders neither inherit nor ought to, which is quicker to see than a review is. */
static void review_holder(pawl_task *task, unsigned lent)
{
    const pawl_waiter *waiter = &task->waiter;
    if (lent > waiter->priority || waiter->priority != pawl_base_priority(waiter)) {
        pawl_priority_review(task);
    }
}

static void review_inheritance(pawl_turnstile *turnstile)
{
    pawl_rwlock *lock = (pawl_rwlock *)turnstile;
    const pawl_rwlock_hold *heir = earliest_hold(lock);
    pawl_task *task = heir ? heir->task : NULL;
    const unsigned lent = task ? lends(&heir->guard) : 0;
    if (pawl_loan_reviewer) {
        pawl_loan_reviewer(&lock->borrower, task, lent);
    }
    if (task) {
        review_holder(task, lent);
    }
}

static const pawl_turnstile_rules rules;

static void end_hold(pawl_rwlock_hold *hold, uint32_t state)
{
    pawl_rwlock *lock = hold->lock;
    hold->lock = NULL;
    pawl_list_remove(&lock->holds, &hold->node);
    if (hold->task) {
        review_holder(hold->task, 0);
    }
    pawl_turnstile_advance(&lock->turnstile, &rules, state);
}

static void release(pawl_guard *guard, bool cancelled)
{
    pawl_rwlock_hold *hold = (pawl_rwlock_hold *)guard;
    PAWL_REQUIRE_AT(cancelled, "a task ends while it holds a read-write lock", hold->site, NULL);
    end_hold(hold, 0);
}

static void moved(pawl_guard *guard, pawl_task *holder)
{
    ((pawl_rwlock_hold *)guard)->task = holder;
}

#if PAWL_CHECKED
static const pawl_queue *blocks(const pawl_guard *guard, bool *admits_readers)
{
    const pawl_rwlock *lock = ((const pawl_rwlock_hold *)guard)->lock;
    *admits_readers = !lock->is_exclusive;
    return &lock->turnstile.waiters.queue;
}
#endif

static const pawl_guard_kind kind = {
    .release = release,
    .lends = lends,
    .moved = moved,
#if PAWL_CHECKED
    .blocks = blocks,
#endif
};

static bool is_free_for(const pawl_rwlock *lock, bool writes)
{
    return !lock->holds.first || !(writes || lock->is_exclusive);
}

static void require_unused(const pawl_rwlock_hold *hold, const pawl_site *site)
{
    PAWL_REQUIRE_AT(!hold->lock, "this hold is already in use, or did not start as zero", site,
                    hold->guard.kind == &kind ? hold->site : NULL);
}

static void begin_hold(pawl_rwlock *lock, pawl_rwlock_hold *hold, bool writes, pawl_task *task)
{
    require_unused(hold, hold->site); /* Two waits may have been given the same one. */
    hold->lock = lock;
    hold->task = task;
    lock->is_exclusive = writes;
    pawl_list_append(&lock->holds, &hold->node);
    if (task) {
        pawl_guard_add(task, &hold->guard, &kind);
    }
}

static bool admits(const pawl_turnstile *turnstile, const pawl_waiter *waiter)
{
    return is_free_for((const pawl_rwlock *)turnstile, waiter->mode);
}

static void grant(pawl_turnstile *turnstile, pawl_waiter *waiter)
{
    begin_hold((pawl_rwlock *)turnstile, waiter->destination, waiter->mode, (pawl_task *)waiter);
}

static const pawl_turnstile_rules rules = {
    .admits = admits, .grant = grant, .head_changed = review_inheritance};

/* A branch may wait for its sibling, but not for a task that is waiting for the branch. */
static void require_no_relock(const pawl_rwlock *lock, const pawl_task *task, const pawl_site *site)
{
    for (; PAWL_CHECKED && task; task = pawl_task_parent(task)) {
        for (const pawl_guard *guard = task->guards; guard; guard = guard->next) {
            const pawl_rwlock_hold *hold = (const pawl_rwlock_hold *)guard;
            PAWL_REQUIRE_AT(guard->kind != &kind || hold->lock != lock,
                            "a task waits for a read-write lock that it holds", site, hold->site);
        }
    }
}

pawl_status pawl_rwlock_lock_start(pawl_waiter *waiter, pawl_rwlock *lock, pawl_rwlock_hold *hold,
                                   bool writes, const pawl_site *site)
{
    pawl_require_lasting(hold);
    pawl_wait_begin(waiter);
    require_no_relock(lock, (pawl_task *)waiter, site);
    require_unused(hold, site);
    hold->site = site;
    waiter->destination = hold;
    waiter->mode = writes;
    return pawl_turnstile_enter(&lock->turnstile, &rules, waiter);
}

bool pawl_rwlock_take(pawl_rwlock *lock, pawl_rwlock_hold *hold, bool writes, pawl_task *task,
                      const pawl_site *site)
{
    if (task) {
        pawl_require_lasting(hold);
    }
    require_unused(hold, site);
    hold->site = site;
    const uint32_t state = pawl_critical_enter();
    const bool taken = !pawl_turnstile_head(&lock->turnstile) && is_free_for(lock, writes);
    if (taken) {
        begin_hold(lock, hold, writes, task);
    }
    pawl_critical_exit(state);
    return taken;
}

void pawl_rwlock_give(pawl_rwlock *lock, pawl_rwlock_hold *hold, const pawl_site *site)
{
    PAWL_REQUIRE_AT(hold->lock == lock,
                    "a read-write lock is unlocked with a hold that is not on it", site, NULL);
    const uint32_t state = pawl_critical_enter();
    if (hold->task) {
        PAWL_REQUIRE_AT(pawl_caller_is(hold->task),
                        "a read-write lock is unlocked by other than its holder", site, hold->site);
        pawl_guard_remove(hold->task, &hold->guard);
    }
    end_hold(hold, state);
    pawl_critical_exit(state);
}
