/* A lock for any number of readers or for one writer, which a task may hold across awaits.

       static pawl_rwlock routes;

       PAWL_AWAIT(pawl_rwlock_read(&routes, &self->hold));
       ...
       pawl_rwlock_unlock(&routes, &self->hold);

   Zero is an unlocked lock. Each holder brings a pawl_rwlock_hold, which starts as zero and stays
   in place until the unlock; a task keeps it in its frame. The lock must outlive every call on it.

   Readers and writers share one queue, by priority and then by arrival, so neither side is favoured
   and only a higher priority overtakes: a reader waits behind a writer that is at least as urgent.

   A writer inherits the priority of the most urgent waiter, just as a mutex's holder does. Readers
   inherit it one at a time, the earliest first. So a waiter is delayed by at most the sum of their
   holds, but a later reader is not hurried while an earlier one sleeps.

   A cancelled wait takes nothing, and lets those behind it through. A cancelled holder's hold is
   released. It is misuse to end a task with the lock held, to unlock another's hold, or to wait for
   a lock that the task holds: even a second read would deadlock behind a waiting writer. */
#pragma once

#include <pawl/driver/guard.h>
#include <pawl/driver/list.h>
#include <pawl/driver/turnstile.h>

PAWL_BEGIN_DECLS

typedef struct {
    pawl_turnstile turnstile;
    pawl_list holds;
    bool is_exclusive; /* Whether its hold, while it has one, is a writer's. */
    uint8_t borrower;  /* As in a mutex. */
} pawl_rwlock;

typedef struct {
    pawl_guard guard;
    pawl_list_node node;
    pawl_rwlock *lock; /* Null unless it is held. */
    pawl_task *task;
    const pawl_site *site;
} pawl_rwlock_hold;

/* Awaitable. */
#define pawl_rwlock_read(lock, hold)                                                               \
    pawl_rwlock_lock_start(PAWL_WAITER, lock, hold, false, PAWL_CALLER(#lock))
#define pawl_rwlock_write(lock, hold)                                                              \
    pawl_rwlock_lock_start(PAWL_WAITER, lock, hold, true, PAWL_CALLER(#lock))

/* These return false if the lock is not to be had, or if a task waits for it. Safe in handlers. In
   a body the task becomes the holder; anywhere else nobody does, nothing is inherited, and the
   caller must unlock before it returns. */
#define pawl_rwlock_try_read(lock, hold)                                                           \
    pawl_rwlock_take(lock, hold, false, PAWL_SELF_IF_ANY, PAWL_CALLER(#lock))
#define pawl_rwlock_try_write(lock, hold)                                                          \
    pawl_rwlock_take(lock, hold, true, PAWL_SELF_IF_ANY, PAWL_CALLER(#lock))

#define pawl_rwlock_unlock(lock, hold) pawl_rwlock_give(lock, hold, PAWL_CALLER(#lock))

pawl_status pawl_rwlock_lock_start(pawl_waiter *waiter, pawl_rwlock *lock, pawl_rwlock_hold *hold,
                                   bool writes, const pawl_site *site);
PAWL_MUST_USE bool pawl_rwlock_take(pawl_rwlock *lock, pawl_rwlock_hold *hold, bool writes,
                                    pawl_task *task, const pawl_site *site);
void pawl_rwlock_give(pawl_rwlock *lock, pawl_rwlock_hold *hold, const pawl_site *site);

PAWL_END_DECLS
