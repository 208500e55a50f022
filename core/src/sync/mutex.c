#include "mutex.h"
#include "loan.h"

/* Holds what is locked outside any task. */
static pawl_task nobody;

static pawl_mutex *mutex_of(const pawl_guard *guard)
{
    return (pawl_mutex *)guard;
}

static unsigned most_urgent(const pawl_mutex *mutex)
{
    return mutex->holder ? pawl_priority_lent(&mutex->waiters.queue, mutex->holder) : 0;
}

static unsigned lends(const pawl_guard *guard)
{
    return mutex_of(guard)->lent = (uint8_t)most_urgent(mutex_of(guard));
}

static pawl_mutex *mutex_or_null(const pawl_guard *guard)
{
    return guard && guard->kind->lends == lends ? mutex_of(guard) : NULL;
}

/* Whether the holder's priority may have come from this mutex and from no other. Looking both ways
   for the nearest that lends as much, n unlocks take n log n steps for a priority, in any order. */
static bool lends_alone(const pawl_mutex *mutex, unsigned priority)
{
    if (mutex->lent < priority) {
        return false;
    }
    for (const pawl_mutex *before = mutex, *behind = mutex; before || behind;) {
        before = before ? before->before : NULL;
        behind = behind ? mutex_or_null(behind->guard.next) : NULL;
        if ((before && lends(&before->guard) == priority) ||
            (behind && lends(&behind->guard) == priority)) {
            return false;
        }
    }
    return true;
}

static unsigned priority_of_holder(const pawl_mutex *mutex)
{
    return pawl_task_root(mutex->holder)->waiter.priority;
}

static void review_loan(pawl_mutex *mutex)
{
    pawl_loan_reviewer(&mutex->borrower, mutex->holder == &nobody ? NULL : mutex->holder,
                       most_urgent(mutex));
}

static pawl_mutex *mutex_around(pawl_watched_queue *waiters)
{
    return PAWL_CONTAINER_OF(waiters, pawl_mutex, waiters);
}

static void waiters_changed(pawl_watched_queue *waiters)
{
    pawl_mutex *mutex = mutex_around(waiters);
    if (pawl_loan_reviewer) {
        review_loan(mutex);
    }
    if (mutex->holder && mutex->holder != &nobody) {
        const unsigned priority = priority_of_holder(mutex);
        const unsigned lent = most_urgent(mutex);
        const bool may_change = lent < priority ? lends_alone(mutex, priority) : lent > priority;
        mutex->lent = (uint8_t)lent;
        if (may_change) {
            pawl_priority_review(mutex->holder);
        }
    }
}

/* Null unless it is a mutex that the waiter is parked on. */
static const pawl_mutex *awaited_by(const pawl_waiter *waiter)
{
    pawl_watched_queue *waiters = (pawl_watched_queue *)pawl_parked_on(waiter);
    const bool is_watched = waiters && waiter->place & PAWL_PLACE_WATCHED;
    return is_watched && waiters->changed == waiters_changed ? mutex_around(waiters) : NULL;
}

static void release(pawl_guard *guard, bool cancelled);

static void moved(pawl_guard *guard, pawl_task *holder)
{
    mutex_of(guard)->holder = holder;
}

static const pawl_guard_kind kind = {.release = release, .lends = lends, .moved = moved};

/* For a mutex that was locked while its holder had no guard. It belongs behind all that the holder
   has taken since, and its order among its like does not matter. */
static const pawl_guard_kind oldest_kind = {.release = release, .lends = lends, .moved = moved};

#if PAWL_CHECKED

void pawl_mutex_note_lock(pawl_mutex *mutex, const pawl_site *site)
{
    pawl_task *root = pawl_task_root(mutex->holder);
    mutex->site = site;
    mutex->next_held = root->held;
    mutex->held_link = &root->held;
    if (root->held) {
        root->held->held_link = &mutex->next_held;
    }
    root->held = mutex;
}

void pawl_mutex_note_unlock(const pawl_mutex *mutex)
{
    *mutex->held_link = mutex->next_held;
    if (mutex->next_held) {
        mutex->next_held->held_link = mutex->held_link;
    }
}

const pawl_task *pawl_mutex_awaited_holder(const pawl_waiter *waiter)
{
    const pawl_mutex *mutex = awaited_by(waiter);
    return mutex && mutex->holder ? mutex->holder->root : NULL;
}

#define SITE_OF(mutex) ((mutex)->site)
#else
#define SITE_OF(mutex) ((void)(mutex), (const pawl_site *)NULL)
#endif

/* Tells the mutex behind this one on the list, if there is one, what now comes before it. */
static void tell_next(const pawl_mutex *mutex, pawl_mutex *before)
{
    pawl_mutex *next = mutex_or_null(mutex->guard.next);
    if (next) {
        next->before = before;
    }
}

PAWL_ALWAYS_INLINE void list_as_latest(pawl_mutex *mutex)
{
    pawl_guard_add(mutex->holder, &mutex->guard, &kind);
    if (mutex->guard.next) {
        tell_next(mutex, mutex);
    }
}

PAWL_HOT void pawl_mutex_list(pawl_mutex *mutex)
{
    list_as_latest(mutex);
}

PAWL_NOINLINE static void list_among_oldest(pawl_mutex *mutex)
{
    pawl_guard *before = mutex->holder->guards;
    while (before->next && before->kind != &oldest_kind) {
        before = before->next;
    }
    mutex->guard = (pawl_guard){before->next, &oldest_kind};
    mutex->before = mutex_or_null(before);
    before->next = &mutex->guard;
    tell_next(mutex, mutex);
}

/* Now that it has a waiter. */
PAWL_INLINE void list_with_holder(pawl_mutex *mutex)
{
    if (PAWL_LIKELY(mutex->guard.kind)) {
        return;
    }
    if (PAWL_UNLIKELY(mutex->holder->guards)) {
        list_among_oldest(mutex);
    } else {
        pawl_guard_add(mutex->holder, &mutex->guard, &oldest_kind);
    }
}

/* The new holder was the most urgent waiter, so it has nothing to inherit. */
PAWL_ALWAYS_INLINE void pass_on(pawl_mutex *mutex)
{
    pawl_waiter *next = pawl_queue_pop(&mutex->waiters.queue);
    mutex->holder = (pawl_task *)next;
    mutex->guard.kind = NULL;
    if (next) {
        pawl_mutex_note_lock(mutex, PAWL_CHECKED ? next->source : NULL);
        if (mutex->waiters.queue.first || PAWL_UNLIKELY(pawl_may_be_cancelled(mutex->holder))) {
            list_as_latest(mutex);
        }
        pawl_wake(next);
    }
    if (pawl_loan_reviewer) {
        review_loan(mutex);
    }
}

/* For one that may have neighbours or have lent, and has just been taken off the list. */
PAWL_NOINLINE static void pass_on_with_care(pawl_mutex *mutex)
{
    pawl_task *former = mutex->holder;
    const bool may_drop = mutex->lent && lends_alone(mutex, priority_of_holder(mutex));
    tell_next(mutex, mutex->before);
    mutex->before = NULL;
    mutex->lent = 0;
    pass_on(mutex);
    if (may_drop) {
        pawl_priority_review(former);
    }
}

static void release(pawl_guard *guard, bool cancelled)
{
    if (!cancelled) {
        PAWL_MISUSE("a task ends while it holds a mutex", SITE_OF(mutex_of(guard)));
    }
    pawl_mutex_note_unlock(mutex_of(guard));
    pass_on_with_care(mutex_of(guard));
}

bool pawl_mutex_is_held_by(const pawl_mutex *mutex, pawl_task *task)
{
    return task && mutex->holder && pawl_task_root(mutex->holder) == pawl_task_root(task);
}

/* A branch may wait for its sibling, but not for a task that is waiting for the branch. */
static void require_no_relock(const pawl_mutex *mutex, const pawl_task *task, const pawl_site *site)
{
    for (; PAWL_CHECKED && task; task = pawl_task_parent(task)) {
        PAWL_REQUIRE_AT(task != mutex->holder, "a task locks a mutex that it holds", site,
                        SITE_OF(mutex));
    }
}

/* The mutex that a task waits for, if only an unlock can end that wait. */
static const pawl_mutex *awaited_for_good(const pawl_task *task)
{
    const pawl_mutex *mutex = awaited_by(&task->waiter);
    return mutex && !pawl_wait_may_be_cut_short(task) ? mutex : NULL;
}

/* Each cycle is caught by the wait that closes it, so no other lies on the way. */
static void require_no_cycle(const pawl_task *task, const pawl_site *site)
{
    for (const pawl_mutex *mutex = PAWL_CHECKED ? awaited_by(&task->waiter) : NULL; mutex;
         mutex = awaited_for_good(mutex->holder)) {
        if (mutex->holder == task && awaited_for_good(task)) {
            pawl_fail(
                PAWL_FAULT_DEADLOCK,
                "this lock closes a cycle, in which each waits for a mutex that the next holds",
                site, NULL);
        }
    }
}

PAWL_HOT pawl_status pawl_mutex_park(pawl_mutex *mutex, pawl_waiter *waiter, const pawl_site *site)
{
    require_no_relock(mutex, (pawl_task *)waiter, site);
    if (PAWL_CHECKED) {
        waiter->source = site;
    }
    const bool is_timed = PAWL_CHECKED && pawl_group_around(waiter); /* Its guard comes later. */
    list_with_holder(mutex);
    const pawl_status parked = pawl_park_watched(&mutex->waiters, waiter, waiters_changed);
    if (!is_timed) {
        require_no_cycle((pawl_task *)waiter, site);
    }
    if (pawl_loan_reviewer || waiter->priority > mutex->holder->waiter.priority) {
        waiters_changed(&mutex->waiters);
    }
    return parked;
}

PAWL_HOT pawl_status pawl_mutex_lock_start(pawl_waiter *waiter, pawl_mutex *mutex,
                                           const pawl_site *site)
{
    pawl_wait_begin(waiter);
    return pawl_mutex_seize(mutex, (pawl_task *)waiter, site)
               ? PAWL_DONE
               : pawl_mutex_park(mutex, waiter, site);
}

bool pawl_mutex_take(pawl_mutex *mutex, pawl_task *task, const pawl_site *site)
{
    const uint32_t state = pawl_critical_enter();
    const bool is_taken = pawl_mutex_seize(mutex, task ? task : &nobody, site);
    pawl_critical_exit(state);
    return is_taken;
}

PAWL_NOINLINE static void unlist_and_pass_on(pawl_mutex *mutex)
{
    if (mutex->before) {
        mutex->before->guard.next = mutex->guard.next;
    } else {
        pawl_guard_remove(mutex->holder, &mutex->guard);
    }
    pass_on_with_care(mutex);
}

PAWL_HOT void pawl_mutex_pass_on(pawl_mutex *mutex)
{
    pawl_task *holder = mutex->holder;
    const bool needs_care = (uintptr_t)mutex->guard.next | mutex->lent;
    if (PAWL_LIKELY(!needs_care) && PAWL_LIKELY(holder->guards == &mutex->guard)) {
        holder->guards = NULL;
        pass_on(mutex);
    } else {
        unlist_and_pass_on(mutex);
    }
}

PAWL_HOT void pawl_mutex_give(pawl_mutex *mutex, const pawl_site *site)
{
    const uint32_t state = pawl_critical_enter();
    if (PAWL_CHECKED && mutex->holder != &nobody &&
        !pawl_mutex_is_held_by(mutex, pawl_current_task())) {
        pawl_fail(PAWL_FAULT_MISUSE,
                  mutex->holder ? "a mutex is unlocked by other than its holder"
                                : "a mutex is unlocked that is not locked",
                  site, mutex->holder ? SITE_OF(mutex) : NULL);
    }
    pawl_mutex_let_go(mutex);
    pawl_critical_exit(state);
}
