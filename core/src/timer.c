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

static void fall_asleep(pawl_waiter *waiter, pawl_instant deadline)
{
    pawl_executor *executor = keeper_of(waiter);
    const bool is_shared = is_scheduler(executor);
    if (is_shared) {
        pawl_port_mask();
        pawl_threads_hold();
        pawl_port_unmask();
    }
    pawl_note_asleep(waiter, true);
    __atomic_signal_fence(__ATOMIC_SEQ_CST); /* A handler must not take the links for a queue's. */

    waiter->rank = pawl_timer_tree_next_rank(&executor->rank_seed);
    waiter->deadline_us = deadline.us;
    pawl_timer_tree_insert(&executor->timers, waiter);

    pawl_port_mask();
    if (is_shared) {
        pawl_threads_release();
    }
    pawl_waiter_note(waiter, PAWL_TASK_SLEEPING);
    pawl_alarm_request(executor, deadline);
}

/* A select starts its branches masked, which the tree is too deep for. */
__attribute__((noinline)) static void fall_asleep_as_branch(pawl_waiter *waiter,
                                                            pawl_instant deadline)
{
    pawl_port_unmask();
    fall_asleep(waiter, deadline);
}

void pawl_sleep_until_start(pawl_waiter *waiter, pawl_instant deadline)
{
    if (__builtin_expect(pawl_is_branch(waiter), false)) {
        fall_asleep_as_branch(waiter, deadline);
    } else {
        pawl_require_may_wait(waiter);
        fall_asleep(waiter, deadline);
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

void pawl_timers_expire(pawl_executor *executor)
{
    executor->gate = PAWL_GATE_OPEN;
    const pawl_instant now = pawl_port_now();
    while (executor->timers) {
        pawl_port_unmask();
        pawl_waiter **link = pawl_timer_tree_earliest(&executor->timers);
        pawl_waiter *waiter = *link;
        pawl_port_mask();
        if (waiter->deadline_us > now.us) {
            pawl_alarm_request(executor, (pawl_instant){waiter->deadline_us});
            break;
        }
        pawl_timer_tree_remove_earliest(link);
        pawl_note_asleep(waiter, false);
        if (is_scheduler(executor)) {
            pawl_task_schedule((pawl_task *)waiter);
        } else {
            pawl_make_ready(executor, waiter);
        }
    }
}
