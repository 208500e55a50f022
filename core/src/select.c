/* The parent parks while its branches run. The last to be done with resumes it. */
#include "branches.h"
#include "cancel.h"
#include "handoff.h"
#include "lease.h"
#include "ready.h"

#include <pawl/select.h>

enum { NO_WINNER = UINT8_MAX };

/* Takes the plain waits off their queues, so that none of them can take effect any more. */
static void shut_out_plain_waits(pawl_group *group)
{
    PAWL_FOR_EACH_BRANCH (branch, group) {
        if (branch->waiter.executor == &group->stand_in) {
            branch->waiter.executor = group->parent->waiter.executor;
            pawl_task_detach(branch);
        }
    }
}

/* The first grant shuts out the others, under the same mask. */
static void decide(pawl_group *group, const pawl_task *winner)
{
    if (group->mode != PAWL_GROUP_ALL && group->winner == NO_WINNER) {
        group->winner = (uint8_t)pawl_branch_index(winner);
        shut_out_plain_waits(group);
    }
}

static void granted(pawl_executor *stand_in)
{
    pawl_task *winner = (pawl_task *)pawl_queue_pop(&stand_in->ready);
    pawl_group *group = ((pawl_branch *)winner)->group;
    winner->waiter.executor = group->parent->waiter.executor;
    decide(group, winner);
    pawl_wake(&winner->waiter);
}

/* The first test lets link-time optimisation drop this from firmware that has no select. */
void pawl_wait_decide(pawl_waiter *waiter)
{
    pawl_branch *branch = (pawl_branch *)waiter;
    if (pawl_select_granted && pawl_is_plain_branch(&branch->task)) {
        decide(branch->group, &branch->task);
    }
}

static void cancel_branch(pawl_task *branch)
{
    pawl_task_withdraw(branch);
    pawl_guards_release(branch, true);
    branch->continuation.poll = NULL;
}

/* ---- The branches as a guard of their parent ---- */

/* The guard goes back on the list meanwhile, so that the branches' cleanups still inherit. */
static void release(pawl_guard *guard, bool cancelled PAWL_UNUSED)
{
    const pawl_group *group = (const pawl_group *)guard;
    pawl_guard_add(group->parent, guard, guard->kind);
    PAWL_FOR_EACH_BRANCH (branch, group) {
        cancel_branch(branch);
    }
    pawl_guard_remove(group->parent, guard);
}

static unsigned lends(const pawl_guard *guard)
{
    unsigned most = 0;
    PAWL_FOR_EACH_BRANCH (branch, (const pawl_group *)guard) {
        const unsigned inherited = pawl_priority_inherited(branch);
        most = inherited > most ? inherited : most;
    }
    return most;
}

static void follows(pawl_guard *guard)
{
    const pawl_group *group = (const pawl_group *)guard;
    PAWL_FOR_EACH_BRANCH (branch, group) {
        pawl_priority_set(branch, group->parent->waiter.priority);
    }
}

/* A winner is busy until it has cancelled the rest. */
static pawl_task *busy_part(const pawl_guard *guard)
{
    const pawl_group *group = (const pawl_group *)guard;
    PAWL_FOR_EACH_BRANCH (branch, group) {
        pawl_task *part = pawl_task_busy_part(branch);
        if (part) {
            return part;
        }
    }
    return group->winner == NO_WINNER ? NULL : pawl_branch_at(group, group->winner);
}

static void detach(pawl_guard *guard)
{
    const pawl_group *group = (const pawl_group *)guard;
    PAWL_FOR_EACH_BRANCH (branch, group) {
        if (pawl_branch_index(branch) != group->winner) {
            pawl_task_detach(branch);
        }
    }
}

static const pawl_guard_kind kind = {.release = release,
                                     .lends = lends,
                                     .follows = follows,
                                     .busy_part = busy_part,
                                     .detach = detach};

/* ---- A branch's end ---- */

/* What the branch holds, a mutex that it locked above all, is now its parent's. It goes below the
   group's own guard, in the same order. */
static void pass_guards_on(pawl_task *branch, pawl_group *group)
{
    if (!branch->guards) {
        return;
    }
    pawl_guard **end = &branch->guards;
    for (; *end; end = &(*end)->next) {
        (*end)->kind->moved(*end, group->parent);
    }
    *end = group->guard.next;
    group->guard.next = branch->guards;
    branch->guards = NULL;
}

/* Returns false if some loser must run first. */
static bool cancel_losers(pawl_group *group, const pawl_task *winner)
{
    bool all_gone = true;
    PAWL_FOR_EACH_BRANCH (branch, group) {
        if (branch != winner && pawl_task_busy_part(branch)) {
            all_gone = false;
        } else if (branch != winner) {
            cancel_branch(branch);
        }
    }
    return all_gone;
}

/* The winner stays live until it has cancelled the rest. */
static void retire(pawl_task *branch, pawl_group *group)
{
    group->finished |= (uint8_t)(1U << pawl_branch_index(branch));
    decide(group, branch);
    pass_guards_on(branch, group);
    if (group->winner == pawl_branch_index(branch) && !cancel_losers(group, branch)) {
        pawl_make_ready(branch->waiter.executor, &branch->waiter);
    } else {
        branch->continuation.poll = NULL;
    }
}

/* What a sleep leaves in its waiter is no outcome, and nor is what a cancelled wait does. */
unsigned pawl_group_outcome(const pawl_group *group, unsigned index)
{
    const bool has_outcome = (group->finished & ~group->timers) >> index & 1U;
    return has_outcome ? pawl_branch_at(group, index)->waiter.amount : 0;
}

static void end_group(pawl_group *group)
{
    pawl_guard_remove(group->parent, &group->guard);
    pawl_lease_end(group->parent);
    if (group->mode != PAWL_GROUP_ALL) {
        const unsigned effective = group->finished & ~(unsigned)group->timers;
        if (effective && !(effective >> group->winner & 1U)) {
            group->winner = (uint8_t)__builtin_ctz(effective);
        }
        group->finished = (uint8_t)(effective | 1U << group->winner);
        group->parent->waiter.amount = (uint16_t)pawl_group_outcome(group, group->winner);
    }
    for (unsigned i = 0; i < group->started; i++) {
        bool *unconfirmed = ((pawl_branch *)pawl_branch_at(group, i))->unconfirmed;
        if (unconfirmed && group->finished >> i & 1U) {
            *unconfirmed = false;
        }
    }
}

static void finish_branch(pawl_task *branch)
{
    pawl_group *group = ((pawl_branch *)branch)->group;
    pawl_port_mask();
    retire(branch, group);
    if (pawl_branch_is_live(branch)) {
        pawl_task *loser = busy_part(&group->guard);
        if (loser != branch) {
            pawl_task_hasten(loser);
            detach(&group->guard);
        }
    } else if (!pawl_live_branch(group, 0)) {
        end_group(group);
        group->parent->waiter.place = 0;
        pawl_waiter_note(&group->parent->waiter, PAWL_TASK_RUNNING);
        pawl_task_resume(group->parent);
    }
}

/* ---- Starting. Interrupts stay masked from one plain wait to the next. ---- */

void pawl_group_open(pawl_group *group, pawl_waiter *parent, pawl_group_mode mode, unsigned count)
{
    pawl_require_lasting(group);
    pawl_lease_begin(&group->lease, (pawl_task *)parent,
                     "a select within or beside another needs branches of its own");
    group->stand_in = (pawl_executor){.doorbell = PAWL_DOORBELL_SELECT};
    group->parent = (pawl_task *)parent;
    group->mode = (uint8_t)mode;
    group->count = (uint8_t)count;
    group->winner = NO_WINNER;
    group->started = group->finished = group->timers = group->limits = group->due = 0;
    pawl_wait_begin(parent);
    PAWL_USE(pawl_feature_doorbells);
    pawl_select_granted = granted;
    pawl_guard_add(group->parent, &group->guard, &kind);
}

/* Whether it will end with no further wait. A sleep that is due counts, though it still suspends,
   and is no winner until it has run: so a late task lets its equals run, and can be cancelled. */
static bool is_ready(const pawl_group *group)
{
    if (group->mode == PAWL_GROUP_ALL) {
        return (group->finished | group->due) == (1U << group->count) - 1;
    }
    return group->winner != NO_WINNER || group->due;
}

pawl_waiter *pawl_branch_open(pawl_group *group)
{
    if (is_ready(group)) {
        return NULL;
    }
    pawl_task *branch = pawl_branch_at(group, group->started++);
    ((pawl_branch *)branch)->group = group;
    ((pawl_branch *)branch)->unconfirmed = NULL;
    pawl_servant_prepare(branch, group->parent, finish_branch);
    branch->waiter.is_branch = true;
    return &branch->waiter;
}

void pawl_branch_note_deadline(pawl_waiter *waiter, bool is_due)
{
    const pawl_branch *branch = (const pawl_branch *)waiter;
    pawl_group *group = branch->group;
    const uint8_t bit = (uint8_t)(1U << pawl_branch_index(&branch->task));
    const bool is_last = group->started == group->count;
    const bool is_tick = branch->unconfirmed != NULL;
    if (group->mode == PAWL_GROUP_FIRST ? is_last || !is_tick
                                        : is_last && group->mode == PAWL_GROUP_LIMITED) {
        group->limits |= bit;
    }
    group->due |= is_due ? bit : 0;
}

void pawl_branch_close(pawl_group *group, bool suspended)
{
    pawl_task *branch = pawl_branch_at(group, group->started - 1U);
    if (!suspended) {
        retire(branch, group);
        return;
    }
    const uint8_t bit = (uint8_t)(1U << pawl_branch_index(branch));
    const pawl_queue *queue = pawl_parked_on(&branch->waiter);
    if (branch->continuation.state) {
        return;
    }
    if (branch->guards) {
        const pawl_group *inner = pawl_branches_of(branch);
        group->due |= inner && is_ready(inner) ? bit : 0;
    } else if (pawl_is_asleep(&branch->waiter) || queue == &branch->waiter.executor->ready) {
        group->timers |= bit;
    } else if (queue && group->mode != PAWL_GROUP_ALL) {
        branch->waiter.executor = &group->stand_in;
    }
    if (group->due && group->mode != PAWL_GROUP_ALL) {
        shut_out_plain_waits(group);
    }
}

pawl_status pawl_group_close(pawl_group *group)
{
    if (!pawl_live_branch(group, 0)) {
        end_group(group);
        return PAWL_DONE;
    }
    /* Its wait is not granted, though it is on no queue. */
    group->parent->waiter.place = (uintptr_t)&group->stand_in.ready;
    pawl_waiter_note(&group->parent->waiter, PAWL_TASK_WAITING);
    return PAWL_SUSPENDED;
}
