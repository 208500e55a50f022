/* A lock that a task may hold across awaits. Zero is an unlocked mutex.

   Waiters are served by priority, then by arrival, and an unlock hands the mutex straight to the
   first. The holder inherits the priority of its most urgent waiter: through chains of mutexes,
   with several held, and across executors. All branches of its task inherit with it. It stays on
   its own executor, and more urgent ones hold back their less urgent tasks for it.

   A cancelled lock takes nothing, and takes back the priority that it lent. A cancelled holder's
   mutexes are unlocked. It is misuse to end a task with one held, to lock it twice, or to unlock
   another's. */
#pragma once

#include <pawl/driver/guard.h>

PAWL_BEGIN_DECLS

typedef struct pawl_mutex {
    pawl_guard guard; /* On the holder's list only once that matters; until then it has no kind. */
    pawl_task *holder;
    pawl_watched_queue waiters;
    struct pawl_mutex *before; /* The mutex whose guard leads to this one's, if that is known. */
    uint8_t borrower; /* The holder's level plus one, while a higher executor's task waits. */
    uint8_t lent;     /* What it lent when last asked: the holder's priority may be that. */
#if PAWL_CHECKED
    struct pawl_mutex *next_held, **held_link;
    const pawl_site *site; /* Where the holder locked it. */
#endif
} pawl_mutex;

/* Awaitable. */
#define pawl_mutex_lock(mutex) pawl_mutex_lock_start(PAWL_WAITER, mutex, PAWL_CALLER(#mutex))

/* Returns false if the mutex is held. Safe in handlers. In a body or a thread, that becomes the
   holder; anywhere else nobody does, nothing is inherited, and the caller must unlock before it
   returns. */
#define pawl_mutex_try_lock(mutex) pawl_mutex_take(mutex, PAWL_SELF_IF_ANY, PAWL_CALLER(#mutex))

#define pawl_mutex_unlock(mutex) pawl_mutex_give(mutex, PAWL_CALLER(#mutex))

pawl_status pawl_mutex_lock_start(pawl_waiter *waiter, pawl_mutex *mutex, const pawl_site *site);
PAWL_MUST_USE bool pawl_mutex_take(pawl_mutex *mutex, pawl_task *task, const pawl_site *site);
void pawl_mutex_give(pawl_mutex *mutex, const pawl_site *site);

/* ---- For primitives that are built on a mutex. Call these masked. ---- */

/* Whether that task, or another branch of the same task, holds it. */
bool pawl_mutex_is_held_by(const pawl_mutex *mutex, pawl_task *task);

/* For reports: the task or thread that holds the mutex on which this is parked, or else NULL. */
const pawl_task *pawl_mutex_awaited_holder(const pawl_waiter *waiter);

PAWL_END_DECLS
