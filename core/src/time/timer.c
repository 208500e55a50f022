#include "../sched/branches.h"
#include "timer_tree.h"

#include <pawl/timer.h>

void (*pawl_counters_cancel)(pawl_waiter *waiter);
void (*pawl_cancel_losing_sleep)(pawl_waiter *waiter);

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
    for (pawl_list_node *oldest; (oldest = keeper->timers.unsorted.first);) {
        pawl_list_remove(&keeper->timers.unsorted, oldest);
        sort_in(keeper, PAWL_CONTAINER_OF(oldest, pawl_waiter, unsorted));
    }
}

/* ---- Sleeping ---- */

void pawl_group_note_sleep(const pawl_waiter *waiter, bool is_due)
{
    unsigned index;
    pawl_group *group = pawl_group_awaiting(waiter, &index);
    if (!group) {
        return;
    }
    const uint8_t bit = (uint8_t)(1U << index);
    if (index == group->last ? group->mode != PAWL_GROUP_ALL
                             : group->mode == PAWL_GROUP_FIRST && !(group->ticks & bit)) {
        group->limits |= bit;
    }
    group->timers |= bit;
    pawl_cancel_losing_sleep = pawl_timers_cancel;
    if (is_due) {
        pawl_group_note_due(group, index);
    }
}

PAWL_NOINLINE static void sleep_in_race(pawl_waiter *waiter, pawl_instant deadline)
{
    pawl_wait_begin(waiter);
    pawl_group_note_sleep(waiter, deadline.us <= pawl_port_now().us);
    pawl_timers_add_unsorted(waiter, deadline);
}

PAWL_INLINE void sleep_sorted(pawl_executor *keeper, pawl_waiter *waiter, pawl_instant deadline)
{
    if (PAWL_UNLIKELY(keeper->timers.unsorted.first)) {
        sort_timeouts(keeper); /* Equal deadlines keep their order. */
    }
    waiter->is_asleep = true;
    waiter->deadline_us = deadline.us;
    sort_in(keeper, waiter);
    pawl_waiter_note(waiter, PAWL_TASK_SLEEPING);
    pawl_alarm_request(keeper, deadline);
}

PAWL_NOINLINE static void sleep_in_thread(pawl_waiter *waiter, pawl_instant deadline)
{
    pawl_threads_hold();
    sleep_sorted(pawl_timer_keeper(waiter), waiter, deadline);
    pawl_threads_release();
}

PAWL_HOT void pawl_sleep_unraced(pawl_waiter *waiter, pawl_instant deadline)
{
    pawl_wait_begin(waiter);
    if (PAWL_UNLIKELY(waiter->executor->role == PAWL_ROLE_THREAD)) {
        sleep_in_thread(waiter, deadline);
    } else {
        sleep_sorted(waiter->executor, waiter, deadline);
    }
}

void pawl_sleep_until_start(pawl_waiter *waiter, pawl_instant deadline)
{
    if (pawl_is_raced(waiter)) {
        sleep_in_race(waiter, deadline);
    } else {
        pawl_sleep_unraced(waiter, deadline);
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
    waiter->previous = waiter;
}

void pawl_timers_expire(pawl_executor *executor)
{
    executor->gate = PAWL_GATE_OPEN;
    if (PAWL_UNLIKELY(executor->timers.unsorted.first)) {
        sort_timeouts(executor);
    }
    const pawl_instant now = pawl_port_now();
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
        pawl_make_ready(waiter->executor, waiter);
        if (PAWL_UNLIKELY(waiter->executor != executor)) {
            pawl_executor_notify(waiter->executor);
        }
    }
}
