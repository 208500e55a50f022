#include <pawl/condition.h>
#include <pawl/wait.h>

/* A waiter's outcome. Only a notification that it alone had must be passed on. */
enum { NOTIFIED_WITH_ALL, NOTIFIED_ALONE };

void pawl_condition_notify_one(pawl_condition *condition)
{
    const uint32_t state = pawl_critical_enter();
    /* Those on the other queue have been notified, by a call that this one preempts. */
    pawl_waiter *waiter = pawl_queue_pop(&condition->waiters.queues[condition->waiters.open]);
    if (waiter) {
        waiter->amount = NOTIFIED_ALONE;
        pawl_wake(waiter);
    }
    pawl_critical_exit(state);
}

void pawl_condition_notify_all(pawl_condition *condition)
{
    pawl_waker_wake(&condition->waiters);
}

static void notify_another(void *condition)
{
    pawl_condition_notify_one(condition);
}

/* Both waits note the caller's site, which is the one that a report should name. */
static pawl_status lock(pawl_waiter *waiter, const pawl_condition_call_fields *call)
{
    PAWL_NOTE_SITE((pawl_task *)waiter, call->site);
    return pawl_mutex_lock_start(waiter, call->mutex, call->site);
}

/* Under one mask, so the mutex's next holder cannot notify too early. */
static pawl_status unlock_and_park(pawl_waiter *waiter, const pawl_condition_call_fields *call)
{
    PAWL_NOTE_SITE((pawl_task *)waiter, call->site);
    pawl_wait_begin(waiter);
    PAWL_REQUIRE_AT(pawl_mutex_is_held_by(call->mutex, (pawl_task *)waiter),
                    "a task waits on a condition without holding the mutex", call->site, NULL);
    pawl_mutex_give(call->mutex, call->site);
    waiter->amount = NOTIFIED_WITH_ALL;
    return pawl_waker_park(&call->condition->waiters, waiter);
}

/* A task that has been granted a wait runs on to its next before it can be cancelled. So the
   cleanup covers all the time from the notification to the lock. */
PAWL_ASYNC_DEFINE(pawl_condition_call)
{
    if (self->predicate) {
        PAWL_AWAIT(lock(PAWL_WAITER, self));
        if (self->predicate(self->argument)) {
            return;
        }
    }
    do {
        PAWL_AWAIT(unlock_and_park(PAWL_WAITER, self));
        if (pawl_outcome() == NOTIFIED_ALONE) {
            pawl_defer(&self->pass_on, notify_another, self->condition);
        }
        PAWL_AWAIT(lock(PAWL_WAITER, self));
        if (self->pass_on.task) {
            pawl_cleanup_dismiss(&self->pass_on);
        }
    } while (self->predicate && !self->predicate(self->argument));
}
PAWL_END
