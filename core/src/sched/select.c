/* Select and join. The parent waits in its group while the branches do, and the last branch to be
   done with resumes it. */
#include "../sync/handoff.h"
#include "branches.h"
#include "cancel.h"

/* A select with no sleep links no timers. */
#pragma weak pawl_timers_cancel
PAWL_LINK(pawl_sleep_raced);

/* What it takes to cancel a branch that runs as a task. Null until one does, so that a select of
   plain waits links none of it. */
typedef struct {
    bool (*cancel)(pawl_task *loser);
    void (*hasten)(pawl_group *group);
} task_rules;

static const task_rules *tasks;

PAWL_ALWAYS_INLINE uint8_t bit_of(unsigned index)
{
    return (uint8_t)(1U << index);
}

/* ---- Deciding ---- */

static void wake_rival(pawl_waiter *winner);

/* The executor that the plain waits of a select name while they are parked. */
static const pawl_executor stand_in = {.role = PAWL_ROLE_SELECT, .wake = wake_rival};

/* Takes a branch that is such a wait off its queue, so that it cannot take effect. Once there is a
   winner it stops a sleep too, if that is as quick. Returns whether nothing is left to cancel. */
PAWL_NOINLINE static bool shut_out(const pawl_group *group, unsigned index)
{
    pawl_task *loser = &pawl_branch_at(group, index)->task;
    pawl_waiter *waiter = &loser->waiter;
    if (waiter->executor == &stand_in) {
        waiter->executor = group->parent->waiter.executor;
        pawl_waiter_unlink(waiter);
        return !(waiter->place & PAWL_PLACE_WATCHED) && !loser->guards;
    }
    if (waiter->is_asleep && waiter->mode && group->timers >> index & 1U && !loser->guards &&
        group->winner != PAWL_NO_WINNER) {
        pawl_timers_drop_unsorted(waiter);
        return true;
    }
    return false;
}

/* The same for the usual loser, which leads a queue that nobody watches. */
PAWL_ALWAYS_INLINE bool shut_out_leader(pawl_task *loser)
{
    pawl_queue *queue = (pawl_queue *)loser->waiter.place;
    return loser->waiter.executor == &stand_in && !(loser->waiter.place & PAWL_PLACE_WATCHED) &&
           !loser->guards && queue->first == &loser->waiter && pawl_queue_pop(queue);
}

/* The first grant shuts out the others, under the same mask. If that leaves nothing to cancel or
   to pass on, the select is over, and it is the parent that wakes. */
static void wake_rival(pawl_waiter *winner)
{
    pawl_group *group = pawl_group_of(winner);
    const unsigned index = pawl_branch_index(winner);
    const unsigned bit = 1U << index;
    unsigned left = 0;
    group->winner = (uint8_t)index;
    for (unsigned rest = group->live ^ bit; rest; rest &= rest - 1) {
        const unsigned loser = (unsigned)__builtin_ctz(rest);
        if (PAWL_UNLIKELY(!shut_out_leader(&pawl_branch_at(group, loser)->task)) &&
            !shut_out(group, loser)) {
            left |= 1U << loser;
        }
    }
    pawl_waiter *parent = &group->parent->waiter;
    if (PAWL_LIKELY(!(left | (uintptr_t)((pawl_task *)winner)->guards))) {
        group->finished = (uint8_t)bit;
        parent->amount = winner->amount;
        pawl_lease_end(group->parent);
        winner = parent;
    } else {
        group->live = (uint8_t)(left | bit);
        group->is_closed = true;
        winner->executor = parent->executor;
    }
    pawl_wake(winner);
}

PAWL_NOINLINE static void shut_out_all(pawl_group *group)
{
    for (unsigned rest = group->live; rest; rest &= rest - 1) {
        const unsigned index = (unsigned)__builtin_ctz(rest);
        if (index != group->winner && shut_out(group, index)) {
            group->live ^= bit_of(index);
        }
    }
}

static void decide(pawl_group *group, unsigned index)
{
    if (group->winner == PAWL_NO_WINNER && group->mode != PAWL_GROUP_ALL) {
        group->winner = (uint8_t)index;
        group->is_closed = true;
        shut_out_all(group);
    }
}

void pawl_branch_decide(pawl_waiter *branch)
{
    decide(pawl_group_of(branch), pawl_branch_index(branch));
}

/* ---- A branch's end ---- */

/* What the branch holds, a mutex that it locked above all, is now its parent's, in the same order.
 */
PAWL_NOINLINE static void pass_guards_on(pawl_task *branch, pawl_task *parent)
{
    pawl_guard **end = &branch->guards;
    for (; *end; end = &(*end)->next) {
        (*end)->kind->moved(*end, parent);
    }
    *end = parent->guards;
    parent->guards = branch->guards;
    branch->guards = NULL;
}

/* Returns false if some loser must run first. */
PAWL_NOINLINE static bool cancel_losers(pawl_group *group)
{
    for (unsigned index = 0; group->live >> index; index++) {
        pawl_task *loser = &pawl_branch_at(group, index)->task;
        if (index == group->winner || !(group->live & bit_of(index))) {
            continue;
        }
        if (group->tasks & bit_of(index)) {
            if (!tasks->cancel(loser)) {
                continue;
            }
        } else if (loser->waiter.is_asleep) {
            pawl_timers_cancel(&loser->waiter);
        } else {
            pawl_waiter_unlink(&loser->waiter);
            pawl_tell_watcher(&loser->waiter);
        }
        loser->waiter.place = 0;
        pawl_guards_release(loser, true);
        group->live &= (uint8_t)~bit_of(index);
    }
    return group->live == bit_of(group->winner);
}

/* The winner stays live until it has cancelled the rest. Returns whether the branch is gone. */
PAWL_INLINE bool retire(pawl_task *branch, pawl_group *group, unsigned index)
{
    group->finished |= bit_of(index);
    if (PAWL_UNLIKELY(branch->guards)) {
        pass_guards_on(branch, group->parent);
    }
    if (PAWL_UNLIKELY(group->winner != index)) {
        decide(group, index);
    }
    if (PAWL_UNLIKELY(group->live != bit_of(index)) && group->winner == index &&
        !cancel_losers(group)) {
        pawl_make_ready(branch->waiter.executor, &branch->waiter);
        return false;
    }
    group->live ^= bit_of(index);
    return true;
}

/* What a sleep leaves in its waiter is no outcome, and nor is what a cancelled wait does. */
unsigned pawl_group_outcome(const pawl_group *group, unsigned index)
{
    const bool has_outcome = (group->finished & ~group->timers) >> index & 1U;
    return has_outcome ? pawl_branch_at(group, index)->task.waiter.amount : 0;
}

/* A sleep never wins over a wait that took effect, and only a tick that counts is used up. */
PAWL_NOINLINE static void settle_timers(pawl_group *group)
{
    if (group->mode != PAWL_GROUP_ALL) {
        const unsigned effective = group->finished & ~(unsigned)group->timers;
        if (effective && !(effective >> group->winner & 1U)) {
            group->winner = (uint8_t)__builtin_ctz(effective);
        }
        group->finished = (uint8_t)(effective | bit_of(group->winner));
        if (!effective) {
            pawl_branch_at(group, group->winner)->task.waiter.amount = 0;
        }
    }
    for (unsigned ticks = group->finished & group->ticks; ticks; ticks &= ticks - 1) {
        *pawl_branch_at(group, (unsigned)__builtin_ctz(ticks))->unconfirmed = false;
    }
}

static void end_group(pawl_group *group)
{
    if (PAWL_UNLIKELY(group->finished & group->timers)) {
        settle_timers(group);
        if (group->finished & group->limits) {
            pawl_trace_ending(group->parent, PAWL_ENDING_TIMEOUT);
        }
    }
    pawl_waiter *parent = &group->parent->waiter;
    parent->place = 0;
    if (group->winner != PAWL_NO_WINNER) {
        parent->amount = pawl_branch_at(group, group->winner)->task.waiter.amount;
    }
    pawl_lease_end(group->parent);
}

static void finish_branch(pawl_task *branch)
{
    pawl_group *group = pawl_group_of(&branch->waiter);
    pawl_port_mask();
    if (!retire(branch, group, pawl_branch_index(&branch->waiter))) {
        tasks->hasten(group);
    } else if (!group->live) {
        end_group(group);
        pawl_waiter_note(&group->parent->waiter, PAWL_TASK_RUNNING);
        pawl_task_resume(group->parent);
    }
}

/* ---- Starting. Interrupts stay masked from one plain wait to the next. ---- */

PAWL_FOLDED void pawl_group_open(pawl_group *group, pawl_waiter *parent, pawl_group_mode mode,
                                 unsigned last)
{
    pawl_group_prepare(group, parent, mode, last);
    group->winner = PAWL_NO_WINNER;
    group->live = bit_of(0);
    pawl_group_enter(group, parent);
}

PAWL_FOLDED pawl_waiter *pawl_branch_open(pawl_group *group, unsigned index)
{
    if (index) {
        group->live |= bit_of(index);
    }
    return pawl_branch_prepare(group, index, group->parent, finish_branch);
}

PAWL_NOINLINE static void retire_at_once(pawl_group *group, unsigned index)
{
    retire(&pawl_branch_at(group, index)->task, group, index);
}

/* Returns whether the wait is parked: it has not ended, and does not sleep or yield. */
PAWL_NOINLINE static bool close_plain(pawl_group *group, unsigned index, pawl_status status)
{
    const pawl_waiter *branch = &pawl_branch_at(group, index)->task.waiter;
    if (!status.suspended) {
        retire_at_once(group, index);
        return false;
    }
    if (PAWL_UNLIKELY(branch->is_asleep || branch->place == (uintptr_t)&branch->executor->ready)) {
        group->timers |= bit_of(index);
        return false;
    }
    return true;
}

PAWL_FOLDED void pawl_branch_close(pawl_group *group, unsigned index, pawl_status status)
{
    if (!status.suspended || status.suspended == PAWL_ANYWHERE) {
        close_plain(group, index, status);
    }
}

PAWL_FOLDED void pawl_branch_close_rival(pawl_group *group, unsigned index, pawl_status status)
{
    if (PAWL_LIKELY(status.suspended == PAWL_ON_A_QUEUE) ||
        (status.suspended != PAWL_AMONG_TIMERS && close_plain(group, index, status))) {
        pawl_branch_at(group, index)->task.waiter.executor = (pawl_executor *)&stand_in;
    }
}

/* Returns whether the group has ended. */
PAWL_NOINLINE static bool settle(pawl_group *group)
{
    if (group->live) {
        shut_out_all(group);
        return false;
    }
    end_group(group);
    return true;
}

PAWL_FOLDED pawl_group_status pawl_group_close(pawl_group *group, pawl_group_mode mode)
{
    if (PAWL_UNLIKELY(mode == PAWL_GROUP_ALL ? !group->live : group->is_closed) && settle(group)) {
        return (pawl_group_status){.suspended = false};
    }
    pawl_waiter_note(&group->parent->waiter, PAWL_TASK_WAITING);
    return (pawl_group_status){.suspended = true,
                               .is_due = group->is_closed || group->due == group->live};
}

/* ---- Branches that run as tasks ---- */

static bool cancel_task(pawl_task *loser)
{
    if (pawl_task_busy_part(loser)) {
        return false;
    }
    pawl_trace_ending(loser, PAWL_ENDING_CANCEL);
    pawl_task_withdraw(loser);
    return true;
}

/* The winner is ready again, and looks afresh once a busy loser has run to its next wait. */
static void hasten_loser(pawl_group *group)
{
    pawl_task *loser = pawl_group_busy_part(group);
    if (loser != &pawl_branch_at(group, group->winner)->task) {
        pawl_task_hasten(loser);
        pawl_group_detach(group);
    }
}

void pawl_branch_close_group(pawl_group *group, unsigned index, pawl_group_status status)
{
    static const task_rules rules = {.cancel = cancel_task, .hasten = hasten_loser};
    if (status.suspended) {
        tasks = &rules;
        group->tasks |= bit_of(index);
        if (status.is_due) {
            pawl_group_note_due(group, index);
        }
    } else {
        retire_at_once(group, index);
    }
}

void pawl_branch_close_call(pawl_group *group, unsigned index, pawl_call_status status)
{
    pawl_branch_close_group(group, index, (pawl_group_status){.suspended = status.suspended});
}
