/* A wait is an async function that is written out as its steps, each of them a poll:

       lock --> test --(false)--> unlock and park --(notified)--> lock
                  '---(true)----> return */
#include "lease.h"
#include "mutex.h"

#include <pawl/condition.h>

/* A waiter's outcome. Only a notification that it alone had must be passed on. */
enum { NOTIFIED_WITH_ALL, NOTIFIED_ALONE };

/* ---- Notifying ---- */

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
        PAWL_CONTAINER_OF(guard, pawl_condition_frame, pass_on)->fields.condition);
}

static const pawl_guard_kind notification = {.release = notify_another};

/* ---- Waiting ---- */

static pawl_poll after_notification, after_lock;

/* The caller's, which is the one that a report should name. */
PAWL_ALWAYS_INLINE const pawl_site *site_of(const pawl_condition_frame *frame PAWL_UNUSED)
{
#if PAWL_CHECKED
    return frame->site;
#else
    return NULL;
#endif
}

/* Under one mask, so the mutex's next holder cannot notify too early. */
PAWL_ALWAYS_INLINE void unlock_and_park(pawl_task *task, const pawl_condition_fields *call,
                                        const pawl_site *site)
{
    PAWL_NOTE_SITE(task, site);
    pawl_wait_begin(&task->waiter);
    PAWL_REQUIRE_AT(pawl_mutex_is_held_by(call->mutex, task),
                    "a task waits on a condition without holding the mutex", site, NULL);
    pawl_mutex_let_go(call->mutex);
    task->waiter.amount = NOTIFIED_WITH_ALL;
    pawl_waker_park(&call->condition->waiters, &task->waiter);
}

/* Goes back to the caller, or waits again. */
PAWL_ALWAYS_INLINE void test(pawl_task *task, const pawl_condition_frame *frame)
{
    pawl_port_unmask();
    if (PAWL_LIKELY(!frame->fields.predicate || frame->fields.predicate(frame->fields.argument))) {
        pawl_lease_end(task);
        const pawl_continuation caller = frame->link.caller;
        task->continuation.poll = caller.poll;
        task->continuation.state = caller.state;
        caller.poll(task);
    } else {
        unlock_and_park(task, &frame->fields, site_of(frame));
    }
}

static void after_lock(pawl_task *task)
{
    pawl_condition_frame *frame = task->continuation.state;
    task->continuation.poll = after_notification;
    pawl_port_mask();
    if (frame->pass_on.kind) {
        pawl_guard_remove(task, &frame->pass_on);
    }
    test(task, frame);
}

/* A task that has been granted a wait runs on to its next before it can be cancelled. So a
   notification is at risk only while the task waits for the lock. */
PAWL_NOINLINE static void wait_for_lock(pawl_task *task, bool has_notification)
{
    pawl_condition_frame *frame = task->continuation.state;
    task->continuation.poll = after_lock;
    frame->pass_on.kind = NULL;
    pawl_mutex_park(frame->fields.mutex, &task->waiter, site_of(frame));
    if (has_notification) {
        pawl_guard_add(task, &frame->pass_on, &notification);
    }
}

static void after_notification(pawl_task *task)
{
    const pawl_condition_frame *frame = task->continuation.state;
    pawl_port_mask();
    if (pawl_mutex_seize(frame->fields.mutex, task, site_of(frame))) {
        test(task, frame);
    } else {
        wait_for_lock(task, task->waiter.amount == NOTIFIED_ALONE);
    }
}

PAWL_HOT pawl_call_status pawl_condition_start(pawl_waiter *waiter, pawl_condition_frame *frame,
                                               const pawl_site *site)
{
    pawl_task *task = (pawl_task *)waiter;
    const pawl_condition_fields call = frame->fields;
    pawl_require_lasting(frame);
    pawl_lease_begin(&frame->link.lease, task, "two calls at once need a frame each");
#if PAWL_CHECKED
    task->site = frame->site = site;
#endif
    frame->link.caller.poll = task->continuation.poll;
    frame->link.caller.state = task->continuation.state;
    task->continuation = (pawl_continuation){.poll = after_notification, .state = frame};
    if (call.predicate) {
        pawl_wait_begin(waiter);
        if (!pawl_mutex_seize(call.mutex, task, site)) {
            wait_for_lock(task, false);
            return (pawl_call_status){.suspended = true};
        }
        pawl_port_unmask();
        if (call.predicate(call.argument)) {
            pawl_lease_end(task);
            task->continuation = frame->link.caller;
            pawl_port_mask();
            return (pawl_call_status){.suspended = false};
        }
    }
    unlock_and_park(task, &call, site);
    return (pawl_call_status){.suspended = true};
}
