#include "ready.h"

pawl_executor pawl_main_executor;
uintptr_t pawl_task_stack_top;

static unsigned live_tasks;

void pawl_run(void)
{
    if (PAWL_CHECKED) {
        PAWL_REQUIRE(!pawl_task_stack_top && !pawl_port_in_handler(),
                     "pawl_run waits, so a task or a handler may not call it");
        pawl_task_stack_top = pawl_port_stack_pointer();
    }
    pawl_wait_begin();
    for (;;) {
        pawl_run_ready_tasks(&pawl_main_executor);
        if (!live_tasks) {
            break;
        }
        /* Still masked, so no wake can slip in between the check and the sleep. */
        pawl_port_sleep();
        pawl_admit_interrupts();
    }
    pawl_port_unmask();
    if (PAWL_CHECKED) {
        pawl_task_stack_top = 0;
    }
}

/* Spawning is rare, and has many callers. */
__attribute__((noinline)) void pawl_task_start(pawl_task *task, pawl_interrupt_executor *home,
                                               unsigned priority)
{
    PAWL_REQUIRE(priority <= PAWL_PRIORITY_MAX, "a task's priority runs from 0 to 31");
    PAWL_REQUIRE(!home || home->level, "this executor is not started; see pawl_executor_start");
    task->continuation.state = NULL;
    task->waiter.executor = home ? &home->executor : &pawl_main_executor;
    task->waiter.priority =
        (uint8_t)((home ? home->level : 0) * (PAWL_PRIORITY_MAX + 1) + priority);

    const uint32_t state = pawl_critical_enter();
    live_tasks++;
    pawl_wake(&task->waiter);
    pawl_critical_exit(state);
}

void pawl_task_finish(pawl_task *task)
{
    PAWL_REQUIRE(!pawl_port_masked(), "a task may not end inside a critical section");
    pawl_port_mask();
    live_tasks--;
    task->continuation.poll = NULL;
    pawl_waiter_note(&task->waiter, PAWL_TASK_FINISHED);
}

PAWL_HOT void pawl_yield_start(pawl_waiter *waiter)
{
    pawl_wait_begin();
    pawl_make_ready(waiter);
}
