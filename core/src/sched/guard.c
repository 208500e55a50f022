#include <pawl/driver/guard.h>
#include <pawl/port/port.h>

pawl_guard *pawl_guards_release(pawl_task *task, bool cancelled)
{
    for (pawl_guard *guard; (guard = task->guards);) {
        task->guards = guard->next;
        if (guard->kind->outlives_task) {
            return guard;
        }
        guard->kind->release(guard, cancelled);
    }
    return NULL;
}

static pawl_guard *first_ending_with(const pawl_task *task, const pawl_call_link *frame)
{
    pawl_guard *guard = task->guards;
    while (guard && !(guard->kind->ends_with && guard->kind->ends_with(guard, frame))) {
        guard = guard->next;
    }
    return guard;
}

void pawl_guards_leave_frame(pawl_task *task, const pawl_call_link *frame)
{
    pawl_port_mask();
    for (pawl_guard *guard; (guard = first_ending_with(task, frame));) {
        pawl_guard_remove(task, guard);
        guard->kind->release(guard, false);
    }
    pawl_port_unmask();
}
