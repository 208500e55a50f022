#include <pawl/waker.h>

PAWL_ALWAYS_INLINE void drain_closed_queue(pawl_waker *waker, pawl_waker_serve *serve,
                                           uint32_t state)
{
    for (pawl_waiter *waiter; (waiter = pawl_queue_pop(&waker->queues[!waker->open]));) {
        if (!serve || serve(waker, waiter)) {
            pawl_wake(waiter);
        } else {
            pawl_waker_park(waker, waiter);
        }
        pawl_critical_gap(state);
    }
}

PAWL_NOINLINE static void finish_preempted_round(pawl_waker *waker, pawl_waker_serve *serve,
                                                 uint32_t state)
{
    drain_closed_queue(waker, serve, state);
}

PAWL_HOT void pawl_waker_wake_masked(pawl_waker *waker, pawl_waker_serve *serve, uint32_t state)
{
    if (PAWL_UNLIKELY(waker->queues[!waker->open].first)) {
        finish_preempted_round(waker, serve, state);
    }
    waker->open = !waker->open;
    drain_closed_queue(waker, serve, state);
}

void pawl_waker_wake(pawl_waker *waker)
{
    const uint32_t state = pawl_critical_enter();
    pawl_waker_wake_masked(waker, NULL, state);
    pawl_critical_exit(state);
}
