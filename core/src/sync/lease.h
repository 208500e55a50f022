/* A checked build's record of the frames and branches that each task is using. */
#pragma once

#include <pawl/task.h>

#if PAWL_CHECKED

/* Misuse, with that message, if the lease is in use. */
void pawl_lease_begin(pawl_lease *lease, pawl_task *task, const char *message);

/* Whether it has begun, and has been neither ended nor overwritten. */
bool pawl_lease_is_whole(const pawl_lease *lease);

/* Ends the task's innermost lease. Cancelling need not: a dead task's leases count for nothing. */
static inline void pawl_lease_end(pawl_task *task)
{
    pawl_lease *lease = task->leases;
    task->leases = lease->outer;
    lease->seal = 0;
}

#else
#define pawl_lease_begin(lease, task, message) ((void)0)
#define pawl_lease_end(task) ((void)0)
#endif
