#include "ready.h"

#include <pawl/mutex.h>

pawl_processor pawl_cpu;
bool pawl_has_run;

bool (*pawl_supervisor)(pawl_executor *executor);

void pawl_run(void)
{
    if (PAWL_CHECKED) {
        PAWL_REQUIRE(!pawl_running.stack_top && !pawl_port_in_handler(),
                     "pawl_run waits, so a task or a handler may not call it");
        PAWL_REQUIRE(!pawl_cpu.threads || pawl_cpu.threads->current == pawl_cpu.main_executor.host,
                     "only main may call pawl_run; see pawl_thread_serve");
        pawl_running.stack_top = pawl_port_stack_pointer();
        pawl_has_run = true;
    }
    PAWL_REQUIRE(!pawl_port_masked(), "pawl_run may not be called inside a critical section");
    pawl_port_mask();
    for (;;) {
        pawl_run_ready_tasks(&pawl_cpu.main_executor);
        if (!pawl_cpu.live_tasks) {
            break;
        }
        /* Still masked, so no wake can slip in between the check and the sleep. */
        pawl_port_sleep();
        pawl_admit_interrupts();
    }
    pawl_cpu.main_executor.polled = NULL;
    if (PAWL_CHECKED) {
        pawl_running.task = pawl_calling_thread();
        pawl_running.stack_top = 0;
    }
    pawl_port_unmask();
}

/* Spawning is rare, and has many callers. */
PAWL_NOINLINE void pawl_task_start(pawl_task *task, pawl_secondary_executor *home,
                                   unsigned priority)
{
    const uint32_t state = pawl_critical_enter();
    pawl_task_place(task, home, priority);
    task->continuation.state = NULL;
    pawl_cpu.live_tasks++;
    pawl_task_schedule(task);
    pawl_critical_exit(state);
}

/* Inlined, it would make each body save registers. */
PAWL_NOINLINE void pawl_task_finish(pawl_task *task)
{
    PAWL_REQUIRE(!pawl_port_masked(), "a task may not end inside a critical section");
    pawl_port_mask();
    pawl_task_end(task, false);
}

void pawl_task_end(pawl_task *task, bool cancelled)
{
    pawl_guard *handle = task->guards ? pawl_guards_release(task, cancelled) : NULL;
#if PAWL_CHECKED
    task->leases = NULL;
    if (task->held) {
        pawl_fail(PAWL_FAULT_MISUSE,
                  task->is_thread ? "a thread ends while it holds a mutex"
                                  : "a task ends while it holds a mutex",
                  task->held->site, NULL);
    }
#endif
    pawl_trace_ending(task, cancelled ? PAWL_ENDING_ABORT : PAWL_ENDING_RETURN);
    pawl_cpu.live_tasks--;
    task->continuation.poll = NULL;
    pawl_waiter_note(&task->waiter, PAWL_TASK_FINISHED);
    /* Last, so that whoever joins the task finds its slot free. */
    if (handle) {
        handle->kind->release(handle, cancelled);
    }
}

pawl_task *pawl_calling_thread(void)
{
    if (!pawl_cpu.threads || pawl_port_in_handler()) {
        return NULL;
    }
    pawl_thread *thread = pawl_cpu.threads->current;
    return thread->running == &thread->task ? &thread->task : NULL;
}

PAWL_HOT void pawl_yield_start(pawl_waiter *waiter)
{
    pawl_wait_begin(waiter);
    pawl_queue *ready = &waiter->executor->ready;
    waiter->place = (uintptr_t)ready;
    /* Unlike a wake, a yield mostly finds others ready. */
    if (PAWL_LIKELY(ready->first)) {
        pawl_queue_join(ready, waiter);
    } else {
        pawl_queue_start_group(&ready->first, waiter);
    }
    pawl_waiter_note(waiter, PAWL_TASK_READY);
}

PAWL_HOT void pawl_await_done(void)
{
    pawl_port_unmask();
}
