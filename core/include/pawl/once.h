/* Initialisation that is done once, by the first task to need it, and that may itself await.

       static pawl_once radio;

       PAWL_AWAIT(pawl_once_begin(&radio));
       if (pawl_outcome() == PAWL_ONCE_INITIALISE) {
           PAWL_AWAIT(pawl_call(power_up, &self->power_up));
           pawl_once_finish(&radio);
       }

   Zero is not yet initialised. The caller owns the storage, which must outlive every call on it.

   From begin to finish the initialiser holds the once as it would a mutex, with the same
   inheritance and the same misuse. If it is cancelled, its cleanups run and then the first waiter,
   by priority and arrival, takes over from the start. Cancelling a waiter leaves no trace. */
#pragma once

#include <pawl/mutex.h>

PAWL_BEGIN_DECLS

typedef struct {
    pawl_mutex turn;
    bool is_done;
} pawl_once;

enum { PAWL_ONCE_DONE, PAWL_ONCE_INITIALISE };

/* Awaitable: ends when the initialisation is done, or when it is this task's turn to do it.
   pawl_outcome says which. */
#define pawl_once_begin(once) pawl_once_begin_start(PAWL_WAITER, once, PAWL_CALLER(#once))

/* Returns true if the caller is now the initialiser, and false if another is or has been. Safe in
   handlers. Outside a body, the caller must finish or abandon before it returns. */
#define pawl_once_try_begin(once) pawl_once_take(once, PAWL_SELF_IF_ANY, PAWL_CALLER(#once))

/* The initialiser calls one of these: it has succeeded, or it leaves the work to the next task. */
#define pawl_once_finish(once) pawl_once_end(once, true, PAWL_CALLER(#once))
#define pawl_once_abandon(once) pawl_once_end(once, false, PAWL_CALLER(#once))

/* If so, all that the initialiser wrote can be read. Safe in handlers. */
static inline bool pawl_once_is_done(const pawl_once *once)
{
    const bool is_done = *(const volatile bool *)&once->is_done;
    __atomic_signal_fence(__ATOMIC_ACQUIRE);
    return is_done;
}

pawl_status pawl_once_begin_start(pawl_waiter *waiter, pawl_once *once, const pawl_site *site);
PAWL_MUST_USE bool pawl_once_take(pawl_once *once, pawl_task *task, const pawl_site *site);
void pawl_once_end(pawl_once *once, bool succeeded, const pawl_site *site);

PAWL_END_DECLS
