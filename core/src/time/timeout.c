/* A plain wait with a timeout. The task waits as it would without one, so a grant costs nothing
   more. A timer stands beside it as a guard, and is stopped as the task goes on. */
#include "../sched/branches.h"
#include "../sched/cancel.h"

PAWL_LINK(pawl_sleep_raced);

enum { WAIT, TIMER };

PAWL_ALWAYS_INLINE pawl_waiter *timer_of(const pawl_group *group)
{
    return &pawl_branch_at(group, TIMER)->task.waiter;
}

PAWL_ALWAYS_INLINE pawl_group *group_of(const pawl_guard *guard)
{
    return (pawl_group *)((const char *)guard - (uintptr_t)pawl_branch_at(NULL, WAIT));
}

/* ---- The timer as a guard ---- */

static void release(pawl_guard *guard, bool cancelled PAWL_UNUSED)
{
    pawl_waiter *timer = timer_of(group_of(guard));
    if (timer->is_asleep) {
        pawl_timers_cancel(timer);
    } else {
        pawl_waiter_unlink(timer);
    }
}

static pawl_waiter *servant(pawl_guard *guard)
{
    return timer_of(group_of(guard));
}

static void detach(pawl_guard *guard)
{
    pawl_waiter_unlink(timer_of(group_of(guard)));
}

static const pawl_guard_kind kind = {
    .release = release, .servant = servant, .detach = detach, .ends_waits = true};

/* ---- Ending ---- */

/* Takes the guard at that link off the list, and gives the task its own poll back. */
PAWL_ALWAYS_INLINE void disarm(pawl_task *task, pawl_guard **link)
{
    pawl_branch *room = (pawl_branch *)*link;
    *link = (*link)->next;
    room->task.waiter.amount = task->waiter.amount;
    task->continuation.poll = room->timeout.resume;
}

PAWL_ALWAYS_INLINE void go_on(pawl_task *task)
{
    pawl_poll *const poll = task->continuation.poll;
    pawl_lease_end(task);
    pawl_port_unmask();
    poll(task);
}

/* A sleep has no outcome, and only a tick that counts is used up. A wait that timed out has none
   either, but its room keeps how far it got. */
PAWL_NOINLINE static void finish_with_care(pawl_task *task)
{
    pawl_guard **link = &task->guards; /* What the wait was granted lies above. */
    while ((*link)->kind != &kind) {
        link = &(*link)->next;
    }
    pawl_branch *room = (pawl_branch *)*link;
    const pawl_group *group = group_of(*link);
    disarm(task, link);
    if (group->timers) {
        task->waiter.amount = 0;
    }
    if (group->finished & group->ticks) {
        *room->unconfirmed = false;
    }
    release(&room->timeout.guard, false);
    go_on(task);
}

/* Stands in for the task's own poll. */
static void finish(pawl_task *task)
{
    pawl_port_mask();
    const pawl_group *group = group_of(task->guards);
    if (PAWL_UNLIKELY(task->guards->kind != &kind) || PAWL_UNLIKELY(group->timers) ||
        PAWL_UNLIKELY(!timer_of(group)->mode)) {
        finish_with_care(task);
        return;
    }
    pawl_timers_drop_unsorted(timer_of(group));
    pawl_timers_forget(timer_of(group));
    disarm(task, &task->guards);
    go_on(task);
}

/* A wait that has been granted stands, even if the time has run out since. */
static void expire(pawl_task *timer)
{
    pawl_group *group = pawl_group_of(&timer->waiter);
    pawl_waiter *waiter = &group->parent->waiter;
    pawl_port_mask();
    timer->waiter.place = 0;
    if (waiter->is_asleep || waiter->place) {
        pawl_trace_ending(group->parent, PAWL_ENDING_TIMEOUT);
        pawl_waiter_withdraw(waiter);
        group->winner = TIMER;
        group->finished = group->timers = group->limits = 1U << TIMER;
        pawl_waiter_note(waiter, PAWL_TASK_RUNNING);
        pawl_task_resume(group->parent);
    }
}

/* ---- Starting ---- */

/* The results are those of a wait that ends in time, until the timer says otherwise. */
PAWL_HOT void pawl_timeout_open(pawl_group *group, pawl_waiter *waiter)
{
    pawl_group_prepare(group, waiter, PAWL_GROUP_LIMITED, TIMER);
    group->finished = 1U << WAIT;
    pawl_group_enter(group, waiter);
    waiter->amount = 0;
}

PAWL_HOT pawl_group_status pawl_timeout_skip(pawl_group *group, pawl_waiter *waiter)
{
    waiter->place = 0;
    pawl_branch_at(group, WAIT)->task.waiter.amount = waiter->amount;
    pawl_lease_end((pawl_task *)waiter);
    return (pawl_group_status){.suspended = false};
}

PAWL_HOT static void arm(pawl_group *group, pawl_task *task, pawl_instant deadline)
{
    pawl_branch *room = pawl_branch_at(group, WAIT);
    room->timeout.resume = task->continuation.poll;
    task->continuation.poll = finish;
    pawl_guard_add(task, &room->timeout.guard, &kind);
    pawl_timers_add_unsorted(pawl_branch_prepare(group, TIMER, task, expire), deadline);
}

PAWL_HOT static void arm_for(pawl_group *group, pawl_task *task, pawl_duration span)
{
    arm(group, task, pawl_after(pawl_port_now(), span));
}

/* A limit that is due is ready, and so shuts the wait out. A yield keeps its turn. */
PAWL_NOINLINE static void shut_out(pawl_waiter *waiter)
{
    if (pawl_parked_on(waiter) != &waiter->executor->ready) {
        pawl_waiter_unlink(waiter);
    }
}

PAWL_ALWAYS_INLINE pawl_group_status suspend(const pawl_group *group, pawl_waiter *waiter,
                                             bool is_due)
{
    if (PAWL_UNLIKELY(is_due)) {
        shut_out(waiter);
    }
    return (pawl_group_status){.suspended = true, .is_due = is_due || group->due};
}

PAWL_FOLDED pawl_group_status pawl_timeout_within(pawl_group *group, pawl_waiter *waiter,
                                                  pawl_duration span)
{
    arm_for(group, (pawl_task *)waiter, span);
    return suspend(group, waiter, !span.us);
}

PAWL_HOT pawl_group_status pawl_timeout_before(pawl_group *group, pawl_waiter *waiter,
                                               pawl_instant deadline)
{
    const bool is_due = deadline.us <= pawl_port_now().us;
    arm(group, (pawl_task *)waiter, deadline);
    return suspend(group, waiter, is_due);
}
