/* An async call swaps the task's continuation for the callee's. The executor then resumes the
   innermost function directly, at the same cost at any depth. */
#include "../sync/lease.h"

#include <pawl/driver/guard.h>
#include <pawl/driver/wait.h>

PAWL_HOT pawl_call_status pawl_call_start(pawl_waiter *waiter, pawl_poll *poll,
                                          pawl_call_link *link)
{
    pawl_require_lasting(link);
    pawl_require_may_wait(waiter);
    pawl_task *task = (pawl_task *)waiter;
    pawl_port_unmask(); /* A select starts its branches masked. */
    pawl_lease_begin(&link->lease, task, "two calls at once need a frame each");
    const pawl_continuation caller = task->continuation;
    link->label = NULL;
    link->caller.poll = NULL;
    task->continuation = (pawl_continuation){.poll = poll, .state = link};
    poll(task);
    if (task->continuation.state) {
        link->caller = caller;
        return (pawl_call_status){.suspended = true};
    }
    task->continuation = caller;
    pawl_port_mask();
    return (pawl_call_status){.suspended = false};
}

void pawl_call_finish(pawl_task *task)
{
    const pawl_call_link *link = task->continuation.state;
    if (task->guards) {
        pawl_guards_leave_frame(task, link);
    }
    pawl_lease_end(task);
    if (link->caller.poll) {
        task->continuation = link->caller;
        task->continuation.poll(task);
    } else {
        /* It never suspended, so its caller is still on the stack. */
        task->continuation.state = NULL;
    }
}
