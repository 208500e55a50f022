/* The async calls in which a task stands. Each call and select holds a lease, which knows the await
   that began it, so no await pays for this. */
#include "../sched/branches.h"
#include "../sync/handoff.h"

#include <pawl/insight.h>

#if PAWL_CHECKED

typedef struct {
    unsigned to_skip;
    pawl_call_report *found;
} walk;

static bool visit(walk *state, pawl_call_report call)
{
    *state->found = call;
    return state->to_skip-- == 0;
}

static bool walk_task(walk *state, const pawl_task *task, const pawl_site *start, unsigned depth);

static bool walk_branches(walk *state, const pawl_task *task, unsigned depth)
{
    const pawl_site *select = pawl_await_of(&task->waiter);
    const pawl_group *around = pawl_group_around(&task->waiter);
    const pawl_group *group = around && task->leases == &around->lease ? around : NULL;
    PAWL_FOR_EACH_BRANCH (branch, group) {
        const pawl_site *site = pawl_await_of(&branch->waiter);
        const pawl_call_report head = {site, depth, true, pawl_branch_index(&branch->waiter)};
        const bool has_await_of_its_own = !pawl_is_plain_branch(branch);
        if (has_await_of_its_own ? visit(state, head) || walk_task(state, branch, select, depth + 1)
                                 : walk_branches(state, branch, depth)) {
            return true;
        }
    }
    return false;
}

/* `start` is the select that began a branch. A failing firmware may have overwritten a lease. */
static bool walk_task(walk *state, const pawl_task *task, const pawl_site *start, unsigned depth)
{
    if (walk_branches(state, task, depth)) {
        return true;
    }
    for (const pawl_lease *lease = task->leases; lease && pawl_lease_is_whole(lease);
         lease = lease->outer) {
        const bool is_told = (lease == task->leases && lease->site == task->site) ||
                             (!lease->outer && lease->site == start);
        if (!is_told && visit(state, (pawl_call_report){.site = lease->site, .depth = depth})) {
            return true;
        }
    }
    return false;
}

bool pawl_insight_call(const pawl_task *task, unsigned index, pawl_call_report *report)
{
    return walk_task(&(walk){index, report}, task, NULL, 0);
}

#else

bool pawl_insight_call(const pawl_task *task PAWL_UNUSED, unsigned index PAWL_UNUSED,
                       pawl_call_report *report PAWL_UNUSED)
{
    return false;
}

#endif
