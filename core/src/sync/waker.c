#include <pawl/waker.h>

PAWL_NOINLINE void pawl_waker_finish_round(pawl_waker *waker, pawl_waker_serve *serve,
                                           uint32_t state)
{
    while (pawl_waker_closed_queue(waker)->first) {
        pawl_waker_step(waker, pawl_waker_closed_queue(waker), serve);
        pawl_critical_gap(state);
    }
}

PAWL_HOT void pawl_waker_wake_masked(pawl_waker *waker, pawl_waker_serve *serve, uint32_t state)
{
    pawl_waker_catch_up(waker, serve, state);
    pawl_waker_run_round(waker, serve, state);
}

void pawl_waker_wake(pawl_waker *waker)
{
    const uint32_t state = pawl_critical_enter();
    pawl_waker_wake_masked(waker, NULL, state);
    pawl_critical_exit(state);
}
