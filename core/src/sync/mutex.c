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
    mutex_of(guard)->has_lent = true;
    return most_urgent(mutex_of(guard));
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
        pawl_priority_review(mutex->holder);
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

#if PAWL_CHECKED

void pawl_mutex_note_lock(pawl_mutex *mutex, const pawl_site *site)
{
    pawl_task *root = pawl_task_root(mutex->holder);
    mutex->site = site;
    mutex->next_held = root->held;
    root->held = mutex;
}

void pawl_mutex_note_unlock(const pawl_mutex *mutex)
{
    pawl_mutex **link = &pawl_task_root(mutex->holder)->held;
    while (*link != mutex) {
        link = &(*link)->next_held;
    }
    *link = mutex->next_held;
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

PAWL_HOT void pawl_mutex_list(pawl_mutex *mutex)
{
    pawl_guard_add(mutex->holder, &mutex->guard, &kind);
}

/* Now that it has a waiter. It goes last, being older than all that the holder has on its list. */
PAWL_INLINE void list_with_holder(pawl_mutex *mutex)
{
    if (PAWL_UNLIKELY(!mutex->guard.kind)) {
        pawl_guard **end = &mutex->holder->guards;
        while (PAWL_UNLIKELY(*end)) {
            end = &(*end)->next;
        }
        mutex->guard = (pawl_guard){.kind = &kind};
        *end = &mutex->guard;
    }
}

/* The new holder was the most urgent waiter, so it has nothing to inherit. */
PAWL_INLINE void pass_on(pawl_mutex *mutex)
{
    pawl_task *former = mutex->holder;
    pawl_waiter *next = pawl_queue_pop(&mutex->waiters.queue);
    mutex->holder = NULL;
    mutex->guard.kind = NULL;
    if (next) {
        mutex->holder = (pawl_task *)next;
        pawl_mutex_note_lock(mutex, PAWL_CHECKED ? next->source : NULL);
        if (mutex->waiters.queue.first || PAWL_UNLIKELY(pawl_may_be_cancelled(mutex->holder))) {
            pawl_mutex_list(mutex);
        }
        pawl_wake(next);
    }
    if (pawl_loan_reviewer) {
        review_loan(mutex);
    }
    if (PAWL_UNLIKELY(mutex->has_lent)) {
        mutex->has_lent = false;
        pawl_priority_review(former);
    }
}

static void release(pawl_guard *guard, bool cancelled)
{
    if (!cancelled) {
        PAWL_MISUSE("a task ends while it holds a mutex", SITE_OF(mutex_of(guard)));
    }
    pawl_mutex_note_unlock(mutex_of(guard));
    pass_on(mutex_of(guard));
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
    return pawl_wait_may_be_cut_short(task) ? NULL : awaited_by(&task->waiter);
}

/* Each cycle is caught by the wait that closes it, so no other lies on the way. */
static void require_no_cycle(const pawl_task *task, const pawl_site *site)
{
    for (const pawl_mutex *mutex = PAWL_CHECKED ? awaited_for_good(task) : NULL; mutex;
         mutex = awaited_for_good(mutex->holder)) {
        if (mutex->holder == task) {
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

PAWL_HOT void pawl_mutex_pass_on(pawl_mutex *mutex)
{
    pawl_guard_remove(mutex->holder, &mutex->guard);
    pass_on(mutex);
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
