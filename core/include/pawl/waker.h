/* Tasks that wait for a condition, and are all woken when it may have come true. It is the quick
   way to an awaitable for a driver:

       static pawl_waker conversion;
       void adc_handler(void) { pawl_waker_wake(&conversion); }
       #define adc_wait() pawl_waker_wait(&conversion, ADC->ready)

   Zero is a waker that nobody waits on. Cancelling a wait leaves no trace. */
#pragma once

#include <pawl/driver/wait.h>

PAWL_BEGIN_DECLS

/* A wake unmasks between tasks, and those that it has woken may wait again meanwhile. They do so on
   the other queue, so a wake always comes to an end. */
typedef struct {
    pawl_queue queues[2];
    bool open;
} pawl_waker;

/* Awaitable: ends at once if `condition` holds, or else at the next wake. The condition is
   evaluated once, with interrupts masked, so no wake can fall between the test and the wait. */
#define pawl_waker_wait(waker, condition)                                                          \
    (pawl_wait_begin(PAWL_WAITER), (condition) ? PAWL_DONE : pawl_waker_park(waker, PAWL_WAITER))

/* A statement: waits on the waker for as many wakes as it takes. */
#define PAWL_AWAIT_UNTIL(waker, condition)                                                         \
    while (!(condition))                                                                           \
    PAWL_AWAIT(pawl_waker_wait(waker, condition))

/* Wakes every task that is waiting. Safe in handlers. */
void pawl_waker_wake(pawl_waker *waker);

/* ---- For primitives ---- */

/* Does a waiter's part for it, masked; or returns false to leave it waiting. A wake that preempts
   another first finishes that one's round, so this may depend on the primitive's state alone. */
typedef bool pawl_waker_serve(pawl_waker *waker, pawl_waiter *waiter);

/* Call it inside pawl_critical_enter, which gave `state`. `serve` may be null. */
void pawl_waker_wake_masked(pawl_waker *waker, pawl_waker_serve *serve, uint32_t state);

PAWL_ALWAYS_INLINE pawl_status pawl_waker_park(pawl_waker *waker, pawl_waiter *waiter)
{
    return pawl_park(&waker->queues[waker->open], waiter);
}

/* ---- The parts of a wake, which are inline so that a constant `serve` folds in ---- */

/* Those that the round under way has yet to reach. */
PAWL_ALWAYS_INLINE pawl_queue *pawl_waker_closed_queue(pawl_waker *waker)
{
    return &waker->queues[!waker->open];
}

/* Serves the first of them. */
PAWL_ALWAYS_INLINE void pawl_waker_step(pawl_waker *waker, pawl_queue *closed,
                                        pawl_waker_serve *serve)
{
    pawl_waiter *waiter = pawl_queue_pop(closed);
    if (!serve || serve(waker, waiter)) {
        pawl_wake(waiter);
    } else {
        pawl_waker_park(waker, waiter);
    }
}

void pawl_waker_finish_round(pawl_waker *waker, pawl_waker_serve *serve, uint32_t state);

/* Finishes the round that the caller has preempted, if any. */
PAWL_ALWAYS_INLINE void pawl_waker_catch_up(pawl_waker *waker, pawl_waker_serve *serve,
                                            uint32_t state)
{
    if (PAWL_UNLIKELY(pawl_waker_closed_queue(waker)->first)) {
        pawl_waker_finish_round(waker, serve, state);
    }
}

/* Once caught up. */
PAWL_ALWAYS_INLINE void pawl_waker_run_round(pawl_waker *waker, pawl_waker_serve *serve,
                                             uint32_t state)
{
    pawl_queue *closed = &waker->queues[waker->open];
    if (closed->first) {
        waker->open = !waker->open;
        pawl_waker_step(waker, closed, serve);
        if (PAWL_UNLIKELY(closed->first)) {
            pawl_critical_gap(state);
            pawl_waker_finish_round(waker, serve, state);
        }
    }
}

PAWL_END_DECLS
