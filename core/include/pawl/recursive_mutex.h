/* A mutex that its holder may lock again, so that async functions which lock it can nest.

       static pawl_recursive_mutex bus;

       PAWL_AWAIT(pawl_recursive_mutex_lock(&bus, &self->hold));
       PAWL_AWAIT(pawl_call(read_register, &self->read));  // It locks `bus` too.
       pawl_recursive_mutex_unlock(&bus, &self->hold);

   Zero is unlocked. Each lock brings a pawl_recursive_hold, which starts as zero and stays in place
   until the unlock; a task keeps it in its frame. That is how a timeout on the call above undoes
   the call's lock and not its caller's, which a bare count could not.

   The branches of a select or join may lock again what their parent holds; otherwise they exclude
   each other. Order, inheritance, cancelling and misuse are those of <pawl/mutex.h>. It is also
   misuse to unlock the outermost hold before the others. */
#pragma once

#include <pawl/mutex.h>

PAWL_BEGIN_DECLS

typedef struct {
    pawl_mutex outermost;
    unsigned inner_holds;
} pawl_recursive_mutex;

typedef struct {
    pawl_guard guard;
    pawl_recursive_mutex *mutex; /* Null unless it is held, inside another hold. */
    pawl_task *task;
    const pawl_site *site;
} pawl_recursive_hold;

/* Awaitable. */
#define pawl_recursive_mutex_lock(mutex, hold)                                                     \
    pawl_recursive_mutex_lock_start(PAWL_WAITER, mutex, hold, PAWL_CALLER(#mutex))

/* Returns false if another holds it. Safe in handlers. Outside a body there is no task to know
   again, so there it is pawl_mutex_try_lock, and fails whoever the holder is. */
#define pawl_recursive_mutex_try_lock(mutex, hold)                                                 \
    pawl_recursive_mutex_take(mutex, hold, PAWL_SELF_IF_ANY, PAWL_CALLER(#mutex))

#define pawl_recursive_mutex_unlock(mutex, hold)                                                   \
    pawl_recursive_mutex_give(mutex, hold, PAWL_CALLER(#mutex))

pawl_status pawl_recursive_mutex_lock_start(pawl_waiter *waiter, pawl_recursive_mutex *mutex,
                                            pawl_recursive_hold *hold, const pawl_site *site);
PAWL_MUST_USE bool pawl_recursive_mutex_take(pawl_recursive_mutex *mutex, pawl_recursive_hold *hold,
                                             pawl_task *task, const pawl_site *site);
void pawl_recursive_mutex_give(pawl_recursive_mutex *mutex, pawl_recursive_hold *hold,
                               const pawl_site *site);

PAWL_END_DECLS
