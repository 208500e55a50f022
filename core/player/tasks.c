/* The tasks, for a player that is in the firmware's own image. */
#include <pawl/driver/wait.h>
#include <pawl/harness/post_mortem.h>
#include <pawl/harness/soft_watchdog.h>
#include <pawl/harness/trace.h>

static pawl_task_summary tell(pawl_message_kind kind, const pawl_task *task)
{
    pawl_task_summary summary;
    pawl_task_summarize(task, &summary);
    pawl_tell_task(kind, &summary);
    return summary;
}

static void tell_calls(pawl_message_kind kind, const pawl_task *task)
{
    pawl_call_summary call;
    for (unsigned index = 0; pawl_call_summarize(task, &call, index), call.file; index++) {
        pawl_tell_call(kind, &call);
    }
}

void pawl_tell_tasks(pawl_message_kind kind)
{
    for (const pawl_task *task = pawl_first_spawned; task; task = task->next_spawned) {
        tell(kind, task);
        tell_calls(kind, task);
    }
}

void pawl_tell_culprit(void)
{
    const pawl_task *task = pawl_current_task();
    const uintptr_t thread = task ? (uintptr_t)tell(PAWL_MESSAGE_CULPRIT, task->root).thread : 0;
    if (thread) {
        tell(PAWL_MESSAGE_CULPRIT, (const pawl_task *)thread);
    }
}

uintptr_t pawl_harness_watchdog_feeder(void)
{
    return pawl_watchdog_feeder;
}
