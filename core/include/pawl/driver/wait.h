/* The wait mechanism, for whoever writes a primitive or a driver.

   A wait masks, and then either finishes at once or parks:

       pawl_wait_begin(waiter);
       if (available) { take it; return PAWL_DONE; }
       return pawl_park(&object->waiters, waiter);

   Either way it returns masked, and it must not unmask on the way: that is how exactly one wait of
   a select takes effect. Whoever ends the wait pops the waiter and does its part for it, under the
   same mask, and then wakes it. So a woken task has nothing to retry, and nobody can barge in ahead
   of it.

   A wait that is granted is never undone: cancelling only unlinks a waiter that is still parked. A
   primitive that must know of that parks on a watched queue. Any wake may also unlink the waiter's
   rivals in a select, from any queue, so look at a queue afresh after each. */
#pragma once

#include <pawl/driver/queue.h>
#include <pawl/executor.h>
#include <pawl/port/port.h>
#include <pawl/port/scheduler.h>

PAWL_BEGIN_DECLS

#if PAWL_CHECKED

/* Null in a handler, and in main until that is a thread. */
static inline struct pawl_task *pawl_current_task(void)
{
    return pawl_running.context == pawl_port_context() ? pawl_running.task : NULL;
}

PAWL_INLINE void pawl_waiter_note(pawl_waiter *waiter, pawl_task_state state)
{
    pawl_port_meter(waiter, state);
    waiter->state = (uint8_t)state;
}

#else
#define pawl_current_task() ((struct pawl_task *)NULL)
#define pawl_waiter_note(waiter, state) ((void)(waiter))
#endif

/* The select or the timeout whose waits a task is starting; or the select that it waits in. */
PAWL_ALWAYS_INLINE struct pawl_group *pawl_group_around(const pawl_waiter *waiter)
{
    const bool is_in_group = !waiter->is_asleep && waiter->place & PAWL_PLACE_GROUP;
    return is_in_group ? (struct pawl_group *)(waiter->place - PAWL_PLACE_GROUP) : NULL;
}

PAWL_INLINE void pawl_require_may_wait(const pawl_waiter *waiter)
{
    PAWL_REQUIRE(!pawl_port_masked() || waiter->is_branch || pawl_group_around(waiter),
                 "a task may not await inside a critical section");
}

PAWL_ALWAYS_INLINE void pawl_wait_begin(const pawl_waiter *waiter)
{
    pawl_require_may_wait(waiter);
    pawl_port_mask();
}

/* A gap in a masked stretch. */
PAWL_ALWAYS_INLINE void pawl_admit_interrupts(void)
{
    pawl_port_unmask();
    pawl_port_barrier();
    pawl_port_mask();
}

/* The same inside pawl_critical_enter, which gave `state`. */
static inline void pawl_critical_gap(uint32_t state)
{
    if (!state) {
        pawl_admit_interrupts();
    }
}

PAWL_ALWAYS_INLINE pawl_status pawl_park(pawl_queue *queue, pawl_waiter *waiter)
{
    waiter->place = (uintptr_t)queue;
    pawl_queue_push(queue, waiter);
    pawl_waiter_note(waiter, PAWL_TASK_WAITING);
    return PAWL_PARKED;
}

/* `changed` is called masked, some time after a waiter has been cancelled or has moved. Until then
   the queue is right, but what depends on it is not. It may wake waiters, but may open no gap. Like
   any queue, this one must outlive the cancelling of its waiters. */
PAWL_INLINE pawl_status pawl_park_watched(pawl_watched_queue *queue, pawl_waiter *waiter,
                                          void (*changed)(pawl_watched_queue *queue))
{
    waiter->place = (uintptr_t)queue | PAWL_PLACE_WATCHED;
    if (!queue->queue.first) {
        queue->changed = changed;
    }
    pawl_queue_push(&queue->queue, waiter);
    pawl_waiter_note(waiter, PAWL_TASK_WAITING);
    return PAWL_PARKED;
}

/* Readies a waiter that has been given nothing, so that it can still be cancelled. */
PAWL_INLINE void pawl_make_ready(pawl_executor *executor, pawl_waiter *waiter)
{
    waiter->place = (uintptr_t)&executor->ready;
    pawl_queue_push(&executor->ready, waiter);
    pawl_waiter_note(waiter, PAWL_TASK_READY);
}

/* Tells an executor that it has another ready task. */
PAWL_ALWAYS_INLINE void pawl_executor_notify(pawl_executor *executor)
{
    if (PAWL_UNLIKELY(executor->notify)) {
        executor->notify(executor);
    }
}

PAWL_ALWAYS_INLINE void pawl_grant(pawl_waiter *waiter)
{
    waiter->place = 0;
    pawl_waiter_note(waiter, PAWL_TASK_READY);
}

/* Grants the wait of a waiter that has been popped. Call it masked, from any context. */
PAWL_ALWAYS_INLINE void pawl_wake(pawl_waiter *waiter)
{
    pawl_executor *executor = waiter->executor;
    if (PAWL_UNLIKELY(executor->wake)) {
        executor->wake(waiter);
    } else {
        pawl_queue_push(&executor->ready, waiter);
        pawl_grant(waiter);
    }
}

/* For a waiter's `amount`. */
static inline uint16_t pawl_amount(size_t count)
{
    if (count > UINT16_MAX) {
        pawl_fail(PAWL_FAULT_MISUSE, "one wait takes at most 65535", NULL, NULL);
    }
    return (uint16_t)count;
}

extern bool pawl_has_run; /* In a checked build: whether pawl_run, or any thread, has run. */

/* For memory that a wait will use after its task has suspended. */
PAWL_INLINE void pawl_require_lasting(const void *memory)
{
    PAWL_REQUIRE(
        (uintptr_t)memory < pawl_port_stack_pointer() ||
            (uintptr_t)memory >= pawl_running.stack_top ||
            (pawl_cpu.threads && !pawl_current_task()), /* A handler may have a stack apart. */
        "a wait was given memory on the stack, which is gone once the task suspends; "
        "keep it in the task's frame");
}

PAWL_END_DECLS
