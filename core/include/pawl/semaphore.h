/* A fair counting semaphore, whose permits are taken and given several at a time.

       static pawl_semaphore buffers = {.permits = 4, .limit = 4};

       PAWL_AWAIT(pawl_semaphore_acquire(&buffers, 2));
       ...
       pawl_semaphore_release(&buffers, 2);

   Zero is a semaphore with no permits and no limit. The caller owns the storage, which must outlive
   every call on it. Waiters are served by priority, then by arrival, and one that wants more than
   there is holds back those behind it: small requests cannot starve a large one.

   A cancelled acquire takes nothing, and lets those behind it through. Permits have no owner, so
   nobody inherits a priority, and a cancelled task's permits come back only by a pawl_defer. */
#pragma once

#include <pawl/driver/turnstile.h>

PAWL_BEGIN_DECLS

typedef struct {
    pawl_turnstile turnstile;
    uint32_t permits; /* Those that are free. */
    uint32_t limit;   /* Unless it is 0, it is misuse to have more free, or to wait for more. */
} pawl_semaphore;

/* Awaitable: takes `count` permits, at most 65535, all at once. */
#define pawl_semaphore_acquire(semaphore, count)                                                   \
    pawl_semaphore_acquire_start(PAWL_WAITER, semaphore, count, PAWL_CALLER(#semaphore))

/* Returns false if there are too few permits, or if a task waits for them. Safe in handlers. */
PAWL_MUST_USE bool pawl_semaphore_try_acquire(pawl_semaphore *semaphore, uint32_t count);

/* Safe in handlers. */
#define pawl_semaphore_release(semaphore, count)                                                   \
    pawl_semaphore_give(semaphore, count, PAWL_CALLER(#semaphore))

pawl_status pawl_semaphore_acquire_start(pawl_waiter *waiter, pawl_semaphore *semaphore,
                                         uint32_t count, const pawl_site *site);
void pawl_semaphore_give(pawl_semaphore *semaphore, uint32_t count, const pawl_site *site);

PAWL_END_DECLS
