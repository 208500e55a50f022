/* The branches of a select, as tasks. Call these masked. */
#pragma once

#include <pawl/select.h>
#include <pawl/wait.h>

static inline pawl_task *pawl_branch_at(const pawl_group *group, unsigned index)
{
    typedef PAWL_BRANCHES(1) any_branches;
    return &((pawl_branch *)((const char *)group + offsetof(any_branches, branch)))[index].task;
}

static inline unsigned pawl_branch_index(const pawl_task *branch)
{
    const pawl_branch *self = (const pawl_branch *)branch;
    return (unsigned)(self - (const pawl_branch *)pawl_branch_at(self->group, 0));
}

static inline bool pawl_branch_is_live(const pawl_task *branch)
{
    return branch->continuation.poll != NULL;
}

/* Whether it is a branch that is one wait, and runs no async function. */
static inline bool pawl_is_plain_branch(const pawl_task *task)
{
    return pawl_is_branch(&task->waiter) && !task->continuation.state;
}

/* For a plain branch that is starting to sleep, on any clock. It needs no mask. */
void pawl_branch_note_deadline(pawl_waiter *waiter, bool is_due);

/* The first live branch from that index on, or NULL. */
static inline pawl_task *pawl_live_branch(const pawl_group *group, unsigned index)
{
    while (index < group->started && !pawl_branch_is_live(pawl_branch_at(group, index))) {
        index++;
    }
    return index < group->started ? pawl_branch_at(group, index) : NULL;
}

/* Each live branch in turn, as `branch`. */
#define PAWL_FOR_EACH_BRANCH(branch, group)                                                        \
    for (pawl_task *branch = pawl_live_branch(group, 0); branch;                                   \
         branch = pawl_live_branch(group, pawl_branch_index(branch) + 1))

/* The select that a task is in, or NULL. It is the last thing that the task took on. */
static inline const pawl_group *pawl_branches_of(const pawl_task *task)
{
    return task->guards && task->guards->kind->busy_part ? (const pawl_group *)task->guards : NULL;
}
