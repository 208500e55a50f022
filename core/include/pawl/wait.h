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

#include <pawl/executor.h>
#include <pawl/port.h>
#include <pawl/queue.h>
#include <pawl/scheduler.h>
#include <pawl/usage.h>

extern pawl_running_task pawl_running;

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

static inline uintptr_t pawl_place_of(const pawl_waiter *waiter)
{
    PAWL_USE(pawl_feature_whereabouts);
    return waiter->place;
}

static inline bool pawl_is_asleep(const pawl_waiter *waiter)
{
    PAWL_USE(pawl_feature_whereabouts);
    return waiter->is_asleep;
}

PAWL_ALWAYS_INLINE void pawl_note_place(pawl_waiter *waiter, uintptr_t place)
{
    if (PAWL_MAY_USE(pawl_feature_whereabouts)) {
        waiter->place = place;
    }
}

PAWL_ALWAYS_INLINE void pawl_note_asleep(pawl_waiter *waiter, bool is_asleep)
{
    if (PAWL_MAY_USE(pawl_feature_whereabouts)) {
        waiter->is_asleep = is_asleep;
    }
}

PAWL_INLINE void pawl_require_may_wait(const pawl_waiter *waiter)
{
    PAWL_REQUIRE(!pawl_port_masked() || waiter->is_branch,
                 "a task may not await inside a critical section");
}

PAWL_INLINE void pawl_wait_begin(const pawl_waiter *waiter)
{
    pawl_require_may_wait(waiter);
    pawl_port_mask();
}

/* A gap in a masked stretch. */
PAWL_INLINE void pawl_admit_interrupts(void)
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

PAWL_INLINE pawl_status pawl_park(pawl_queue *queue, pawl_waiter *waiter)
{
    pawl_note_place(waiter, (uintptr_t)queue);
    pawl_queue_push(queue, waiter);
    pawl_waiter_note(waiter, PAWL_TASK_WAITING);
    return PAWL_SUSPENDED;
}

/* `changed` is called masked, some time after a waiter has been cancelled or has moved. Until then
   the queue is right, but what depends on it is not. It may wake waiters, but may open no gap. Like
   any queue, this one must outlive the cancelling of its waiters. */
PAWL_INLINE pawl_status pawl_park_watched(pawl_watched_queue *queue, pawl_waiter *waiter,
                                          void (*changed)(pawl_watched_queue *queue))
{
    pawl_note_place(waiter, (uintptr_t)queue | PAWL_PLACE_WATCHED);
    if (!queue->queue.first) {
        queue->changed = changed;
    }
    pawl_queue_push(&queue->queue, waiter);
    pawl_waiter_note(waiter, PAWL_TASK_WAITING);
    return PAWL_SUSPENDED;
}

/* Readies a waiter that has been given nothing, so that it can still be cancelled. */
PAWL_INLINE void pawl_make_ready(pawl_executor *executor, pawl_waiter *waiter)
{
    pawl_note_place(waiter, (uintptr_t)&executor->ready);
    pawl_queue_push(&executor->ready, waiter);
    pawl_waiter_note(waiter, PAWL_TASK_READY);
}

/* The waits of a select name a stand-in as their executor, whose doorbell is this. The hook is null
   until a select sets it, so link-time optimisation drops the test from firmware that has none. */
enum { PAWL_DOORBELL_SELECT = UINT8_MAX };
extern void (*pawl_select_granted)(pawl_executor *stand_in);

PAWL_ALWAYS_INLINE bool pawl_is_branch(const pawl_waiter *waiter)
{
    return PAWL_MAY_USE(pawl_select_granted) && waiter->is_branch;
}

PAWL_UNUSED PAWL_RARE void pawl_executor_ring(pawl_executor *executor)
{
    if (pawl_select_granted && executor->doorbell == PAWL_DOORBELL_SELECT) {
        pawl_select_granted(executor);
    } else if (pawl_threads && executor->doorbell == PAWL_DOORBELL_THREAD) {
        pawl_threads->notify(executor);
    } else {
        pawl_port_ring(executor->doorbell);
    }
}

/* The main executor needs no telling: whatever interrupt this is has ended its sleep. */
PAWL_ALWAYS_INLINE void pawl_executor_notify(pawl_executor *executor)
{
    if (PAWL_MAY_USE(pawl_feature_doorbells) && executor->doorbell) {
        pawl_executor_ring(executor);
    }
}

PAWL_INLINE void pawl_grant(pawl_waiter *waiter)
{
    pawl_note_place(waiter, 0);
    pawl_waiter_note(waiter, PAWL_TASK_READY);
}

PAWL_UNUSED PAWL_RARE void pawl_wake_anywhere(pawl_waiter *waiter)
{
    pawl_executor *executor = waiter->executor;
    if (pawl_threads && executor->gate == PAWL_GATE_BLOCKED) {
        pawl_grant(waiter);
        pawl_thread_unblock(waiter);
    } else {
        pawl_queue_push(&executor->ready, waiter);
        pawl_grant(waiter);
        pawl_executor_notify(executor);
    }
}

/* Grants the wait of a waiter that has been popped. Call it masked, from any context. */
PAWL_INLINE void pawl_wake(pawl_waiter *waiter)
{
    if (PAWL_CHECKED && !waiter->executor->doorbell) {
        pawl_queue_push(&waiter->executor->ready, waiter);
        pawl_grant(waiter);
    } else {
        pawl_wake_anywhere(waiter);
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
    PAWL_REQUIRE((uintptr_t)memory < pawl_port_stack_pointer() ||
                     (uintptr_t)memory >= pawl_running.stack_top ||
                     (pawl_threads && !pawl_current_task()), /* A handler may have a stack apart. */
                 "a wait was given memory on the stack, which is gone once the task suspends; "
                 "keep it in the task's frame");
}
