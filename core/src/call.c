/* An async call swaps the task's continuation for the callee's. The executor then resumes the
   innermost function directly, at the same cost at any depth. */
#include <pawl/wait.h>

#include <pawl/task.h>

pawl_status pawl_call_start(pawl_waiter *waiter, pawl_poll *poll, pawl_call_link *link)
{
    pawl_require_lasting(link);
    pawl_task *task = (pawl_task *)waiter;
    *link = (pawl_call_link){.caller = task->continuation};
    task->continuation = (pawl_continuation){.poll = poll, .state = link};
    return poll(task);
}

pawl_status pawl_call_finish(pawl_task *task)
{
    pawl_call_link *link = task->continuation.state;
    task->continuation = link->caller;
    return PAWL_DONE;
}
