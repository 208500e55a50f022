#include "../sched/branches.h"
#include "timer_tree.h"

#include <pawl/timer.h>

/* Only a select or a timeout can race a sleep, and each links this. */
#pragma weak pawl_sleep_raced

void (*pawl_counters_cancel)(pawl_waiter *waiter);

/* ---- The tree. It is worked on unmasked, so threads must keep each other out. ---- */

PAWL_ALWAYS_INLINE bool is_scheduler(const pawl_executor *keeper)
{
    return PAWL_UNLIKELY(keeper->role == PAWL_ROLE_SCHEDULER);
}

/* Entered and left masked. */
PAWL_INLINE void sort_in(pawl_executor *keeper, pawl_waiter *waiter)
{
    waiter->mode = false;
    pawl_port_unmask();
    waiter->rank = pawl_timer_tree_rank(waiter);
    pawl_timer_tree_insert(&keeper->timers.tree, waiter);
    pawl_port_mask();
}

PAWL_NOINLINE static void sort_timeouts(pawl_executor *keeper)
{
    pawl_timers *timers = &keeper->timers;
    while (pawl_timers_have_unsorted(timers)) {
        pawl_waiter *oldest = PAWL_CONTAINER_OF(timers->unsorted.next, pawl_waiter, unsorted);
        pawl_timers_drop_unsorted(oldest);
        sort_in(keeper, oldest);
    }
    timers->unsorted = (pawl_list_node){NULL, NULL};
}

/* ---- Sleeping ---- */

PAWL_HOT void pawl_sleep_unraced(pawl_waiter *waiter, pawl_instant deadline)
{
    pawl_wait_begin(waiter);
    pawl_executor *keeper = pawl_timer_keeper(waiter);
    const bool is_in_thread = PAWL_UNLIKELY(waiter->executor->role == PAWL_ROLE_THREAD);
    if (is_in_thread) {
        pawl_threads_hold();
    }
    if (PAWL_UNLIKELY(keeper->timers.unsorted.next) && keeper->timers.unsorted_us <= deadline.us) {
        sort_timeouts(keeper); /* Equal deadlines keep their order. */
    }
    waiter->is_asleep = true;
    waiter->deadline_us = deadline.us;
    sort_in(keeper, waiter);
    pawl_waiter_note(waiter, PAWL_TASK_SLEEPING);
    pawl_alarm_request(keeper, deadline);
    if (is_in_thread) {
        pawl_threads_release();
    }
}

/* Too large to inline into each task that sleeps. */
PAWL_NOINLINE static void sleep_unraced(pawl_waiter *waiter, pawl_instant deadline)
{
    pawl_sleep_unraced(waiter, deadline);
}

PAWL_HOT void pawl_sleep_until_start(pawl_waiter *waiter, pawl_instant deadline)
{
    if (pawl_is_raced(waiter)) {
        pawl_sleep_raced(waiter, deadline);
    } else {
        sleep_unraced(waiter, deadline);
    }
}

pawl_instant pawl_sleep_end(pawl_duration duration)
{
    return pawl_after(pawl_port_now(), duration);
}

void pawl_sleep_start(pawl_waiter *waiter, pawl_duration duration)
{
    pawl_sleep_until_start(waiter, pawl_sleep_end(duration));
}

/* ---- Waking ---- */

static void cancel_sorted(pawl_waiter *waiter)
{
    pawl_executor *keeper = pawl_timer_keeper(waiter);
    if (is_scheduler(keeper)) {
        pawl_threads_hold();
    }
    pawl_port_unmask();
    pawl_waiter **link = pawl_timer_tree_find(&keeper->timers.tree, waiter);
    if (pawl_counters_cancel && !link) {
        pawl_counters_cancel(waiter);
    } else {
        pawl_timer_tree_remove(link);
    }
    pawl_port_mask();
    if (is_scheduler(keeper)) {
        pawl_threads_release();
    }
}

/* The alarm stays set, and then finds nothing due. */
void pawl_timers_cancel(pawl_waiter *waiter)
{
    if (waiter->mode) {
        pawl_timers_drop_unsorted(waiter);
    } else {
        cancel_sorted(waiter);
    }
    waiter->is_asleep = false;
    pawl_timers_forget(waiter);
    waiter->previous = waiter;
}

void pawl_timers_expire(pawl_executor *executor)
{
    const pawl_instant now = pawl_port_now();
    if (PAWL_UNLIKELY(executor->timers.unsorted.next)) {
        const pawl_instant soonest = {executor->timers.unsorted_us};
        if (soonest.us > now.us && pawl_timers_have_unsorted(&executor->timers)) {
            pawl_alarm_request(executor, soonest);
        } else {
            sort_timeouts(executor);
        }
    }
    while (executor->timers.tree) {
        pawl_port_unmask();
        pawl_waiter **link = pawl_timer_tree_earliest(&executor->timers.tree);
        pawl_waiter *waiter = *link;
        const pawl_instant deadline = {waiter->deadline_us};
        pawl_port_mask();
        if (deadline.us > now.us) {
            pawl_alarm_request(executor, deadline);
            break;
        }
        pawl_timer_tree_remove_earliest(link);
        waiter->is_asleep = false;
        pawl_timers_forget(waiter);
        pawl_make_ready(waiter->executor, waiter);
        if (PAWL_UNLIKELY(waiter->executor != executor)) {
            pawl_executor_notify(waiter->executor);
        }
    }
}
