/* The parts of a lock and an unlock, which a condition shares. Call these masked. */
#pragma once

#include "../sched/cancel.h"

#include <pawl/mutex.h>

#if PAWL_CHECKED
void pawl_mutex_note_lock(pawl_mutex *mutex, const pawl_site *site);
void pawl_mutex_note_unlock(const pawl_mutex *mutex);
#else
#define pawl_mutex_note_lock(mutex, site) ((void)(site))
#define pawl_mutex_note_unlock(mutex) ((void)0)
#endif

/* Puts it on its holder's list. */
void pawl_mutex_list(pawl_mutex *mutex);

/* Returns false if the mutex is held. */
PAWL_ALWAYS_INLINE bool pawl_mutex_seize(pawl_mutex *mutex, pawl_task *task, const pawl_site *site)
{
    if (PAWL_UNLIKELY(mutex->holder)) {
        return false;
    }
    mutex->holder = task;
    pawl_mutex_note_lock(mutex, site);
    if (PAWL_UNLIKELY(pawl_may_be_cancelled(task))) {
        pawl_mutex_list(mutex);
    }
    return true;
}

/* For a mutex that is held. */
pawl_status pawl_mutex_park(pawl_mutex *mutex, pawl_waiter *waiter, const pawl_site *site);

/* For a mutex that is on its holder's list. */
void pawl_mutex_pass_on(pawl_mutex *mutex);

PAWL_ALWAYS_INLINE void pawl_mutex_let_go(pawl_mutex *mutex)
{
    pawl_mutex_note_unlock(mutex);
    if (PAWL_UNLIKELY(mutex->guard.kind)) {
        pawl_mutex_pass_on(mutex);
    } else {
        mutex->holder = NULL;
    }
}
