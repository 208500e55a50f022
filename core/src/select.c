/* The parent parks while its branches run. The last to be done with resumes it. */
#include "branches.h"
#include "cancel.h"
#include "handoff.h"
#include "ready.h"

#include <pawl/select.h>

enum { NO_WINNER = UINT8_MAX };

/* The first grant takes the other plain waits off their queues, under the same mask. */
static void decide(pawl_group *group, const pawl_task *winner)
{
    if (group->waits_for_all || group->winner != NO_WINNER) {
        return;
    }
    group->winner = (uint8_t)pawl_branch_index(winner);
    PAWL_FOR_EACH_BRANCH (branch, group) {
        if (branch->waiter.executor == &group->stand_in) {
            branch->waiter.executor = group->parent->waiter.executor;
            pawl_task_detach(branch);
        }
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

static void release(pawl_guard *guard, bool cancelled PAWL_UNUSED)
{
    PAWL_FOR_EACH_BRANCH (branch, (pawl_group *)guard) {
        cancel_branch(branch);
    }
}

static void follows(pawl_guard *guard)
{
    PAWL_FOR_EACH_BRANCH (branch, (pawl_group *)guard) {
        pawl_priority_review(branch);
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

static const pawl_guard_kind kind = {
    .release = release, .follows = follows, .busy_part = busy_part, .detach = detach};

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
    pawl_priority_review(branch);
    pawl_priority_review(group->parent);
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
    if (!group->waits_for_all) {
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

void pawl_group_open(pawl_group *group, pawl_waiter *parent, bool waits_for_all)
{
    pawl_require_lasting(group);
    for (const pawl_task *outer = (pawl_task *)parent; PAWL_CHECKED && outer->waiter.is_branch;
         outer = pawl_task_parent(outer)) {
        PAWL_REQUIRE_AT(((const pawl_branch *)outer)->group != group,
                        "a select within a select needs branches of its own", pawl_await_of(parent),
                        NULL);
    }
    pawl_wait_begin(parent);
    PAWL_USE(pawl_feature_doorbells);
    pawl_select_granted = granted;
    *group = (pawl_group){.stand_in = {.doorbell = PAWL_DOORBELL_SELECT},
                          .parent = (pawl_task *)parent,
                          .winner = NO_WINNER,
                          .waits_for_all = waits_for_all};
    pawl_guard_add(group->parent, &group->guard, &kind);
}

pawl_waiter *pawl_branch_open(pawl_group *group)
{
    if (group->winner != NO_WINNER) {
        return NULL;
    }
    pawl_task *branch = pawl_branch_at(group, group->started++);
    ((pawl_branch *)branch)->group = group;
    ((pawl_branch *)branch)->unconfirmed = NULL;
    pawl_servant_prepare(branch, group->parent, finish_branch);
    branch->waiter.is_branch = true;
    return &branch->waiter;
}

static void require_own_frame(const pawl_task *branch, const pawl_group *group)
{
    for (unsigned i = 0;
         PAWL_CHECKED && branch->continuation.state && i < pawl_branch_index(branch); i++) {
        const pawl_task *other = pawl_branch_at(group, i);
        PAWL_REQUIRE_AT(
            !pawl_branch_is_live(other) || other->continuation.state != branch->continuation.state,
            "two calls at once need a frame each", pawl_await_of(&group->parent->waiter), NULL);
    }
}

void pawl_branch_close(pawl_group *group, bool suspended)
{
    pawl_task *branch = pawl_branch_at(group, group->started - 1U);
    if (!suspended) {
        retire(branch, group);
        return;
    }
    const bool is_compound = branch->continuation.state || branch->guards;
    const pawl_queue *queue = pawl_parked_on(&branch->waiter);
    if (is_compound) {
        require_own_frame(branch, group);
        return;
    }
    if (pawl_is_asleep(&branch->waiter) || queue == &branch->waiter.executor->ready) {
        group->timers |= (uint8_t)(1U << pawl_branch_index(branch));
    } else if (queue && !group->waits_for_all) {
        branch->waiter.executor = &group->stand_in;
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
