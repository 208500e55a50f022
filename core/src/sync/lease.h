/* A checked build's record of the frames and branches that each task is using. */
#pragma once

#include <pawl/task.h>

#if PAWL_CHECKED

/* Misuse, with that message, if the lease is in use. */
void pawl_lease_begin(pawl_lease *lease, pawl_task *task, const char *message);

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
