#include <pawl/condition.h>
#include <pawl/driver/wait.h>

/* A waiter's outcome. Only a notification that it alone had must be passed on. */
enum { NOTIFIED_WITH_ALL, NOTIFIED_ALONE };

PAWL_HOT void pawl_condition_notify_one(pawl_condition *condition)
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

static void notify_another(pawl_guard *guard, bool cancelled PAWL_UNUSED)
{
    pawl_condition_notify_one(
        PAWL_CONTAINER_OF(guard, pawl_condition_call_fields, pass_on)->condition);
}

static const pawl_guard_kind notification = {.release = notify_another};

static void keep_notification(pawl_task *task, pawl_guard *guard)
{
    pawl_port_mask();
    pawl_guard_remove(task, guard);
    guard->kind = NULL;
    pawl_port_unmask();
}

/* Both waits note the caller's site, which is the one that a report should name. */
PAWL_INLINE pawl_status lock(pawl_waiter *waiter, const pawl_condition_call_fields *call)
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
   notification is at risk only while the task waits for the lock. */
PAWL_INLINE pawl_status relock(pawl_waiter *waiter, pawl_condition_call_fields *call)
{
    const bool is_alone = waiter->amount == NOTIFIED_ALONE;
    const pawl_status status = lock(waiter, call);
    if (status.suspended && is_alone) {
        pawl_guard_add((pawl_task *)waiter, &call->pass_on, &notification);
    }
    return status;
}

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
        PAWL_AWAIT(relock(PAWL_WAITER, self));
        if (PAWL_UNLIKELY(self->pass_on.kind)) {
            keep_notification(pawl_self, &self->pass_on);
        }
    } while (self->predicate && !self->predicate(self->argument));
}
PAWL_END
