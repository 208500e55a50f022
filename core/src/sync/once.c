/* Tasks queue for the mutex as would-be initialisers, so the mutex's own hand-off replaces one that
   is cancelled. One that succeeds sends them all away before it unlocks. */
#include <pawl/driver/wait.h>
#include <pawl/once.h>

pawl_status pawl_once_begin_start(pawl_waiter *waiter, pawl_once *once, const pawl_site *site)
{
    if (pawl_once_is_done(once)) {
        pawl_require_may_wait(waiter);
        waiter->amount = PAWL_ONCE_DONE;
        return PAWL_DONE;
    }
    waiter->amount = PAWL_ONCE_INITIALISE;
    const pawl_status status = pawl_mutex_lock_start(waiter, &once->turn, site);
    /* A task that preempted this one may have finished, and then has also unlocked. */
    if (once->is_done) {
        pawl_mutex_give(&once->turn, site);
        waiter->amount = PAWL_ONCE_DONE;
    }
    return status;
}

bool pawl_once_take(pawl_once *once, pawl_task *task, const pawl_site *site)
{
    const uint32_t state = pawl_critical_enter();
    const bool taken = !once->is_done && pawl_mutex_take(&once->turn, task, site);
    pawl_critical_exit(state);
    return taken;
}

void pawl_once_end(pawl_once *once, bool succeeded, const pawl_site *site)
{
    const uint32_t state = pawl_critical_enter();
    PAWL_REQUIRE_AT(once->turn.holder, "a once is finished or abandoned that was not begun", site,
                    NULL);
    once->is_done = succeeded;
    /* The initialiser keeps what it has inherited until the last of them is woken. */
    for (pawl_waiter *waiter; succeeded && (waiter = pawl_queue_pop(&once->turn.waiters.queue));) {
        waiter->amount = PAWL_ONCE_DONE;
        pawl_wake(waiter);
        pawl_critical_gap(state);
    }
    pawl_mutex_give(&once->turn, site);
    pawl_critical_exit(state);
}
