/* The wait mechanism, for whoever writes a primitive or a driver.

   A wait masks, and then either finishes at once or parks:

       pawl_wait_begin();
       if (available) { take it; return pawl_wait_done(); }
       return pawl_park(&object->waiters, waiter);

   Whoever ends the wait does the waiter's part for it, under the same mask, and then wakes it.
   So a woken task has nothing to retry, and nobody can barge in ahead of it. */
#pragma once

#include <pawl/executor.h>
#include <pawl/port.h>
#include <pawl/queue.h>

PAWL_INLINE void pawl_waiter_note(pawl_waiter *waiter, pawl_task_state state)
{
    if (PAWL_CHECKED) {
        pawl_port_meter(waiter, state);
        waiter->state = (uint8_t)state;
    }
}

PAWL_INLINE void pawl_wait_begin(void)
{
    PAWL_REQUIRE(!pawl_port_masked(), "a task may not await inside a critical section");
    pawl_port_mask();
}

PAWL_INLINE pawl_status pawl_wait_done(void)
{
    pawl_port_unmask();
    return PAWL_DONE;
}

/* A gap in a masked stretch. */
PAWL_INLINE void pawl_admit_interrupts(void)
{
    pawl_port_unmask();
    pawl_port_barrier();
    pawl_port_mask();
}

/* Leaves interrupts masked: the executor unmasks once it has chosen the next task. */
PAWL_INLINE pawl_status pawl_park(pawl_queue *queue, pawl_waiter *waiter)
{
    pawl_queue_push(queue, waiter);
    pawl_waiter_note(waiter, PAWL_TASK_WAITING);
    return PAWL_SUSPENDED;
}

/* For a waiter of the executor that is running. */
PAWL_INLINE void pawl_make_ready(pawl_waiter *waiter)
{
    pawl_queue_push(&waiter->executor->ready, waiter);
    pawl_waiter_note(waiter, PAWL_TASK_READY);
}

/* The main executor needs no telling: whatever interrupt this is has ended its sleep. */
PAWL_INLINE void pawl_executor_notify(const pawl_executor *executor)
{
    if (executor->doorbell) {
        pawl_port_ring(executor->doorbell);
    }
}

/* Makes a waiter that is on no queue ready to run. Call it masked, from any context. */
PAWL_INLINE void pawl_wake(pawl_waiter *waiter)
{
    const pawl_executor *executor = waiter->executor;
    pawl_make_ready(waiter);
    pawl_executor_notify(executor);
}

/* Tasks' stack frames lie below this address, and are gone when they suspend. */
extern uintptr_t pawl_task_stack_top;

/* For memory that a wait will use after its task has suspended. */
PAWL_INLINE void pawl_require_lasting(const void *memory)
{
    PAWL_REQUIRE((uintptr_t)memory < pawl_port_stack_pointer() ||
                     (uintptr_t)memory >= pawl_task_stack_top,
                 "a wait was given memory on the stack, which is gone once the task suspends; "
                 "keep it in the task's frame");
}
