/* The branches of a select, as the rest of the core sees them. Call these masked. */
#pragma once

#include "../sync/lease.h"
#include "ready.h"

#include <pawl/driver/wait.h>
#include <pawl/select.h>

PAWL_ALWAYS_INLINE pawl_branch *pawl_branch_at(const pawl_group *group, unsigned index)
{
    typedef PAWL_BRANCHES(1) any_branches;
    return (pawl_branch *)((const char *)group + offsetof(any_branches, branch)) + index;
}

PAWL_ALWAYS_INLINE unsigned pawl_branch_index(const pawl_waiter *branch)
{
    return branch->own_priority;
}

PAWL_ALWAYS_INLINE pawl_group *pawl_group_of(const pawl_waiter *branch)
{
    return ((const pawl_branch *)branch)->group;
}

/* Whether it is a branch that runs no async function. */
PAWL_ALWAYS_INLINE bool pawl_is_plain_branch(const pawl_task *task)
{
    return task->waiter.is_branch && !task->continuation.state;
}

/* The first live branch from that index on, or NULL. */
static inline pawl_task *pawl_live_branch(const pawl_group *group, unsigned index)
{
    const unsigned rest = group ? (unsigned)group->live >> index : 0;
    return rest ? &pawl_branch_at(group, index + (unsigned)__builtin_ctz(rest))->task : NULL;
}

/* Each live branch in turn, as `branch`. The group may be null. */
#define PAWL_FOR_EACH_BRANCH(branch, group)                                                        \
    for (pawl_task *branch = pawl_live_branch(group, 0); branch;                                   \
         branch = pawl_live_branch(group, pawl_branch_index(&branch->waiter) + 1))

PAWL_ALWAYS_INLINE void pawl_group_prepare(pawl_group *group, pawl_waiter *parent,
                                           pawl_group_mode mode, unsigned last)
{
    pawl_require_lasting(group);
    pawl_lease_begin(&group->lease, (pawl_task *)parent,
                     "a select within or beside another needs branches of its own");
    group->parent = (pawl_task *)parent;
    group->words[0] = group->words[1] = group->words[2] = 0;
    group->mode = (uint8_t)mode;
    group->last = (uint8_t)last;
}

/* Until the group ends, or the task parks for a timeout's wait, its place is the group. */
PAWL_ALWAYS_INLINE void pawl_group_enter(pawl_group *group, pawl_waiter *parent)
{
    pawl_wait_begin(parent);
    parent->place = (uintptr_t)group + PAWL_PLACE_GROUP;
}

PAWL_ALWAYS_INLINE pawl_waiter *pawl_branch_prepare(pawl_group *group, unsigned index,
                                                    const pawl_task *parent, pawl_poll *poll)
{
    pawl_branch *branch = pawl_branch_at(group, index);
    pawl_servant_prepare(&branch->task, parent, poll);
    branch->task.waiter.own_priority = index & PAWL_PRIORITY_MAX;
    branch->task.waiter.is_branch = true;
    branch->group = group;
    return &branch->task.waiter;
}

PAWL_ALWAYS_INLINE void pawl_group_note_due(pawl_group *group, unsigned index)
{
    group->due |= (uint8_t)(1U << index);
    group->is_closed = group->mode != PAWL_GROUP_ALL;
}

/* Makes it the winner, unless there is one. */
void pawl_branch_decide(pawl_waiter *branch);

/* ---- Sleeps and ticks, on any clock, tell of themselves as they start. These need no mask. ----
 */

/* The group of which the starting wait is itself a part, or NULL; and its index there. */
PAWL_ALWAYS_INLINE pawl_group *pawl_group_awaiting(const pawl_waiter *waiter, unsigned *index)
{
    if (waiter->place & PAWL_PLACE_GROUP) {
        *index = 0; /* Of a timeout's wait. */
        return (pawl_group *)(waiter->place - PAWL_PLACE_GROUP);
    }
    *index = pawl_branch_index(waiter);
    return pawl_is_plain_branch((const pawl_task *)waiter) ? pawl_group_of(waiter) : NULL;
}

/* Whether a wait that is starting may have a rival, or a limit. */
PAWL_ALWAYS_INLINE bool pawl_is_raced(const pawl_waiter *waiter)
{
    return PAWL_UNLIKELY(waiter->is_branch) || PAWL_UNLIKELY(waiter->place & PAWL_PLACE_GROUP);
}

void pawl_group_note_sleep(const pawl_waiter *waiter, bool is_due);

/* pawl_sleep_until_start, for a waiter that is raced. */
void pawl_sleep_raced(pawl_waiter *waiter, pawl_instant deadline);
