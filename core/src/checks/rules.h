/* Rules that several primitives share. */
#pragma once

#include <pawl/driver/guard.h>
#include <pawl/driver/wait.h>

/* Whether the caller is that task, or a branch of the same task. Only checked builds can tell. */
static inline bool pawl_caller_is(pawl_task *task)
{
    return pawl_current_task() && pawl_task_root(pawl_current_task()) == pawl_task_root(task);
}
