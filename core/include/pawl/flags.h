/* 32 event flags, which anyone sets and tasks wait for: any, all or one of those in a mask.

       static pawl_flags uart_events;

       void uart_handler(void) { pawl_flags_set(&uart_events, RECEIVED); }

       PAWL_AWAIT(pawl_flags_wait_any(&uart_events, RECEIVED | SENT, &self->events));
       if (self->events.taken & RECEIVED) {
           ...

   Zero has no flag set. The caller owns the storage, which must outlive every call on it.

   A wait clears the flags that it takes in the same instant, so a flag that is set while the task
   handles it is seen by the next wait. Setting a flag that is still set does nothing; to count
   events, use a semaphore. Each flag goes to one waiter: the first, by priority and then arrival,
   whose wait it ends. A wait for all reserves nothing meanwhile. A cancelled wait takes nothing. */
#pragma once

#include <pawl/waker.h>

PAWL_BEGIN_DECLS

typedef struct {
    pawl_waker waiters;
    uint32_t raised;
} pawl_flags;

/* It belongs in the frame of the task that waits. */
typedef struct {
    uint32_t taken; /* 0 after a wait that was cancelled. */
    uint32_t mask;
} pawl_flags_result;

/* Awaitable: waits until some flag of the mask is set, and takes all of the mask that are. */
#define pawl_flags_wait_any(flags, mask, result) PAWL_FLAGS_WAIT(flags, ANY, mask, result)

/* Awaitable: the same, but takes only the lowest of them. */
#define pawl_flags_wait_one(flags, mask, result) PAWL_FLAGS_WAIT(flags, ONE, mask, result)

/* Awaitable: waits until every flag of the mask is set, and takes them. */
#define pawl_flags_wait_all(flags, mask, result) PAWL_FLAGS_WAIT(flags, ALL, mask, result)

/* These return the flags that they took, or 0 where the wait would have to wait. The first also
   serves to clear flags. Safe in handlers. */
#define pawl_flags_try_any(flags, mask) pawl_flags_take(flags, PAWL_FLAGS_ANY, mask)
#define pawl_flags_try_one(flags, mask) pawl_flags_take(flags, PAWL_FLAGS_ONE, mask)
#define pawl_flags_try_all(flags, mask) pawl_flags_take(flags, PAWL_FLAGS_ALL, mask)

/* Safe in handlers. It looks at every waiter, and unmasks between them. */
void pawl_flags_set(pawl_flags *flags, uint32_t mask);

/* The flags that are set and not yet taken. Safe in handlers. */
static inline uint32_t pawl_flags_peek(const volatile pawl_flags *flags)
{
    return flags->raised;
}

/* ---- What the macros above are made of ---- */

typedef enum { PAWL_FLAGS_ANY, PAWL_FLAGS_ONE, PAWL_FLAGS_ALL } pawl_flags_rule;

#define PAWL_FLAGS_WAIT(flags, rule, mask, result)                                                 \
    pawl_flags_wait_start(PAWL_WAITER, flags, PAWL_FLAGS_##rule, mask, result, PAWL_CALLER(#flags))

pawl_status pawl_flags_wait_start(pawl_waiter *waiter, pawl_flags *flags, pawl_flags_rule rule,
                                  uint32_t mask, pawl_flags_result *result, const pawl_site *site);
uint32_t pawl_flags_take(pawl_flags *flags, pawl_flags_rule rule, uint32_t mask);

PAWL_END_DECLS
