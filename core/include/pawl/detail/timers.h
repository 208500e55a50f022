/* The executors' side of sleeping. */
#pragma once

#include <pawl/driver/wait.h>

PAWL_BEGIN_DECLS

/* Starts to share the alarm with that executor. Call it masked. */
void pawl_executor_enlist(pawl_secondary_executor *executor);

/* The executor that has a waiter's timer. All that run in threads share the scheduler's, so that a
   timer can expire while its own executor is preempted. */
PAWL_ALWAYS_INLINE pawl_executor *pawl_timer_keeper(const pawl_waiter *waiter)
{
    pawl_executor *own = waiter->executor;
    return PAWL_UNLIKELY(own->role == PAWL_ROLE_THREAD) ? &pawl_cpu.threads->turns.executor : own;
}

/* Has the keeper's timers looked at by `deadline`. Call it masked. */
PAWL_INLINE void pawl_alarm_request(pawl_executor *keeper, pawl_instant deadline)
{
    if (PAWL_UNLIKELY(keeper->role != PAWL_ROLE_MAIN)) {
        pawl_secondary_executor *owner = (pawl_secondary_executor *)keeper;
        if (deadline.us < owner->alarm_us) {
            owner->alarm_us = deadline.us;
        }
    }
    pawl_port_alarm_by(deadline);
}

/* pawl_sleep_until_start, for a waiter that is in no select and has no timeout. */
void pawl_sleep_unraced(pawl_waiter *waiter, pawl_instant deadline);

/* Wakes the executor's tasks that are due, and asks for the alarm for the next. Entered and left
   masked, but it masks only for one wake at a time. Null in firmware that never sleeps. */
__attribute__((weak)) void pawl_timers_expire(pawl_executor *executor);

/* For an executor whose gate says that the alarm has rung. */
PAWL_ALWAYS_INLINE void pawl_alarm_attend(pawl_executor *executor)
{
    executor->gate = PAWL_GATE_OPEN;
    if (pawl_timers_expire) {
        pawl_timers_expire(executor);
    }
}

/* A checked build wipes a deadline that is spent, so that a search sees equal states as equal. */
PAWL_ALWAYS_INLINE void pawl_timers_forget(pawl_waiter *waiter)
{
    if (PAWL_CHECKED) {
        waiter->deadline_us = 0;
    }
}

/* Takes a waiter that is asleep from among the timers. Called in its executor, and masked as above.
 */
void pawl_timers_cancel(pawl_waiter *waiter);

/* ---- Sleeps that are likely to be cancelled. These take constant time. Call them masked. ---- */

PAWL_ALWAYS_INLINE bool pawl_timers_have_unsorted(const pawl_timers *timers)
{
    return timers->unsorted.next && timers->unsorted.next != &timers->unsorted;
}

PAWL_ALWAYS_INLINE void pawl_timers_add_unsorted(pawl_waiter *waiter, pawl_instant deadline)
{
    waiter->is_asleep = true;
    waiter->mode = true;
    waiter->deadline_us = deadline.us;
    pawl_executor *keeper = pawl_timer_keeper(waiter);
    pawl_list_node *head = &keeper->timers.unsorted;
    pawl_list_node *last = head->previous;
    if (PAWL_UNLIKELY(!last || deadline.us < keeper->timers.unsorted_us)) {
        last = last ? last : head;
        keeper->timers.unsorted_us = deadline.us;
        pawl_alarm_request(keeper, deadline);
    }
    waiter->unsorted = (pawl_list_node){.next = head, .previous = last};
    last->next = head->previous = &waiter->unsorted;
    pawl_waiter_note(waiter, PAWL_TASK_SLEEPING);
}

/* Safe from any context. */
PAWL_ALWAYS_INLINE void pawl_timers_drop_unsorted(const pawl_waiter *waiter)
{
    const pawl_list_node links = waiter->unsorted;
    links.previous->next = links.next;
    links.next->previous = links.previous;
}

/* Hands all timers over to a keeper that has none. */
static inline void pawl_timers_move(pawl_timers *to, const pawl_timers *from)
{
    if (pawl_timers_have_unsorted(from)) {
        *to = *from;
        to->unsorted.next->previous = to->unsorted.previous->next = &to->unsorted;
    }
    to->tree = from->tree;
}

/* ---- Other clocks ---- */

/* Cancels, unmasked, the sleep of a waiter that is on a counter. Null until one is attached. */
extern void (*pawl_counters_cancel)(pawl_waiter *waiter);

/* Has a share of the alarm beside the executors', and is told of each ring. Null until needed. */
extern void (*pawl_alarm_guest)(void);
void pawl_alarm_invite(void (*guest)(void));

PAWL_END_DECLS
