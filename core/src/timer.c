#include "branches.h"
#include "ready.h"
#include "timer_tree.h"

#include <pawl/timer.h>
#include <pawl/wait.h>

void (*pawl_counters_cancel)(pawl_waiter *waiter);

/* The executor whose tree the waiter sleeps in. All that run in threads share the scheduler's, so
   that a timer can expire while its own executor is preempted. */
static pawl_executor *keeper_of(const pawl_waiter *waiter)
{
    const bool is_in_thread = pawl_threads && !waiter->executor->level;
    return is_in_thread ? &pawl_threads->turns.executor : waiter->executor;
}

static bool is_scheduler(const pawl_executor *keeper)
{
    return pawl_threads && keeper == &pawl_threads->turns.executor;
}

PAWL_INLINE void begin_sleep(pawl_waiter *waiter, pawl_instant deadline)
{
    pawl_note_asleep(waiter, true);
    __atomic_signal_fence(__ATOMIC_SEQ_CST); /* A handler must not take the links for a queue's. */
    waiter->deadline_us = deadline.us;
}

PAWL_INLINE void set_alarm(pawl_executor *keeper, pawl_waiter *waiter, pawl_instant deadline)
{
    pawl_port_mask();
    pawl_waiter_note(waiter, PAWL_TASK_SLEEPING);
    pawl_alarm_request(keeper, deadline);
}

PAWL_NOINLINE static void fall_asleep(pawl_waiter *waiter, pawl_executor *keeper,
                                      pawl_instant deadline)
{
    begin_sleep(waiter, deadline);
    waiter->rank = pawl_timer_tree_next_rank(&keeper->rank_seed);
    pawl_timer_tree_insert(&keeper->timers, waiter);
    set_alarm(keeper, waiter, deadline);
}

/* A select starts its branches masked, which the tree is too deep for. */
PAWL_NOINLINE static void fall_asleep_with_care(pawl_waiter *waiter, pawl_instant deadline)
{
    pawl_executor *keeper = keeper_of(waiter);
    if (is_scheduler(keeper)) {
        pawl_port_mask();
        pawl_threads_hold();
    }
    pawl_port_unmask();
    if (pawl_is_plain_branch((pawl_task *)waiter)) {
        pawl_branch_note_deadline(waiter, deadline.us <= pawl_port_now().us);
    }
    fall_asleep(waiter, keeper, deadline);
    if (is_scheduler(keeper)) {
        pawl_threads_release();
    }
}

PAWL_HOT void pawl_sleep_until_start(pawl_waiter *waiter, pawl_instant deadline)
{
    pawl_require_may_wait(waiter);
    pawl_executor *executor = waiter->executor;
    if (PAWL_UNLIKELY(pawl_is_branch(waiter) || pawl_threads)) {
        fall_asleep_with_care(waiter, deadline);
    } else if (PAWL_SHORTCUTS && !executor->timers) {
        begin_sleep(waiter, deadline);
        pawl_timer_tree_plant(&executor->timers, waiter);
        set_alarm(executor, waiter, deadline);
    } else {
        fall_asleep(waiter, executor, deadline);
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

/* The alarm stays set, and then finds nothing due. */
void pawl_timers_cancel(pawl_waiter *waiter)
{
    pawl_executor *executor = keeper_of(waiter);
    if (is_scheduler(executor)) {
        pawl_threads_hold();
    }
    pawl_port_unmask();
    pawl_waiter **link = pawl_timer_tree_find(&executor->timers, waiter);
    if (pawl_counters_cancel && !link) {
        pawl_counters_cancel(waiter);
    } else {
        pawl_timer_tree_remove(link);
    }
    pawl_port_mask();
    if (is_scheduler(executor)) {
        pawl_threads_release();
    }
    pawl_note_asleep(waiter, false);
    waiter->previous = waiter;
}

PAWL_INLINE void wake_earliest(pawl_executor *keeper, pawl_waiter **link)
{
    pawl_waiter *waiter = *link;
    pawl_timer_tree_remove_earliest(link);
    pawl_note_asleep(waiter, false);
    if (is_scheduler(keeper)) {
        pawl_task_schedule((pawl_task *)waiter);
    } else {
        pawl_make_ready(keeper, waiter);
    }
}

PAWL_INLINE bool is_alone_and_due(const pawl_waiter *root, pawl_instant now)
{
    return root && !root->earlier && !root->later && root->deadline_us <= now.us;
}

void pawl_timers_expire(pawl_executor *executor)
{
    executor->gate = PAWL_GATE_OPEN;
    const pawl_instant now = pawl_port_now();
    if (PAWL_SHORTCUTS && is_alone_and_due(executor->timers, now)) {
        wake_earliest(executor, &executor->timers);
        return;
    }
    while (executor->timers) {
        pawl_port_unmask();
        pawl_waiter **link = pawl_timer_tree_earliest(&executor->timers);
        const pawl_instant deadline = {(*link)->deadline_us};
        pawl_port_mask();
        if (deadline.us > now.us) {
            pawl_alarm_request(executor, deadline);
            break;
        }
        wake_earliest(executor, link);
    }
}
