/* The thread scheduler, as the rest of the core and a port see it. Firmware wants <pawl/thread.h>.

   A thread is a task with an executor and a stack of its own. So whatever a task can wait for, a
   thread can, and its executor runs the branches of its selects. The scheduler is an executor too,
   whose ready queue holds a turn for each thread that has something to run. */
#pragma once

#include <pawl/port.h>
#include <pawl/queue.h>
#include <pawl/task.h>

/* For checked builds: what is running in the innermost executor, or in the thread. */
typedef struct {
    pawl_task *task;
    unsigned context;
    uintptr_t stack_top; /* Tasks' stack frames lie below this, and are gone when they suspend. */
} pawl_running_task;

typedef struct pawl_thread {
    pawl_waiter turn; /* The running thread's stays at the head of the scheduler's queue. */
    struct {          /* The port's. */
        void *pointer;
        void *limit;  /* The lowest address that the thread's code may use. */
        char *memory; /* Null for main. */
        size_t size;
    } stack;
    pawl_executor executor;
    pawl_task task;
    pawl_task *running; /* Its own task, or one of its executor's; null between those. */
    void (*function)(void *argument);
    void *argument;
    pawl_queue joiners;
    uint32_t slice_used_us;
    bool is_waiting;
#if PAWL_CHECKED
    pawl_running_task preempted;
    struct pawl_thread *named_before;
#endif
} pawl_thread;

typedef struct {
    /* Its timers are those of all executors that run in threads, main's too. */
    pawl_secondary_executor turns;
    pawl_thread *current;
    bool is_held; /* No switch may come. */
    /* The core calls through these, so that firmware without threads links none of this. */
    void (*notify)(pawl_executor *executor);
    bool (*serve)(pawl_executor *executor);
    void (*slice)(void);
#if PAWL_CHECKED
    size_t (*stack_used)(const pawl_thread *thread);
#endif
} pawl_scheduler;

/* Null until threads are used, so link-time optimisation drops each test of it from firmware that
   has none. */
extern pawl_scheduler *pawl_threads;

/* What that then points to. */
extern pawl_scheduler pawl_the_scheduler;

enum { PAWL_DOORBELL_THREAD = UINT8_MAX - 1 };

/* The gate of a thread's executor while the thread is blocked on one plain wait. */
#define PAWL_GATE_BLOCKED ((uintptr_t)1)

/* Whether it is a PAWL_THREAD_EXECUTOR that waits for its thread. Until then it has no doorbell. */
static inline bool pawl_executor_is_unserved(const pawl_executor *executor)
{
    return !executor->doorbell && executor->gate == PAWL_GATE_SUPERVISED &&
           executor != &pawl_main_executor;
}

/* For a task that is a thread's own. */
static inline pawl_thread *pawl_thread_around(const pawl_task *task)
{
    return PAWL_CONTAINER_OF(task, pawl_thread, task);
}

/* Not for main. */
static inline uintptr_t pawl_thread_stack_top(const pawl_thread *thread)
{
    return (uintptr_t)thread->stack.memory + thread->stack.size;
}

/* Gives a blocked thread its turn back. Call it masked. */
PAWL_INLINE void pawl_thread_unblock(pawl_waiter *waiter)
{
    pawl_thread *thread = pawl_thread_around((pawl_task *)waiter);
    pawl_executor *turns = &pawl_threads->turns.executor;
    thread->executor.gate = PAWL_GATE_OPEN;
    const pawl_waiter *first = turns->ready.first;
    if (PAWL_LIKELY(!first || first->priority < thread->turn.priority)) {
        pawl_queue_start_group(&turns->ready.first, &thread->turn);
        pawl_port_switch_soon();
        return;
    }
    pawl_queue_push(&turns->ready, &thread->turn);
    if (turns->gate != PAWL_GATE_OPEN) {
        pawl_port_switch_soon();
    }
}

/* Shuts the scheduler's gate, so that the next switch does more than take the first turn. */
static inline void pawl_threads_take_care(void)
{
    if (pawl_threads->turns.executor.gate == PAWL_GATE_OPEN) {
        pawl_threads->turns.executor.gate = PAWL_GATE_SUPERVISED;
    }
}

/* Keeps the running thread on the processor, with interrupts open, until the release. Call both
   masked. */
static inline void pawl_threads_hold(void)
{
    pawl_threads->is_held = true;
    pawl_threads_take_care();
}

static inline void pawl_threads_release(void)
{
    pawl_threads->is_held = false;
    pawl_port_switch_soon();
}

/* ---- A port with threads supplies these, and the macros that <pawl/port.h> names ---- */

/* Called once, from main's stack and masked, before any switch. */
void pawl_port_threads_start(pawl_thread *main_thread);

/* Readies `stack`, so that a switch to the thread calls pawl_thread_enter. It may put memory of its
   own in place of the thread's. */
void pawl_port_stack_prepare(pawl_thread *thread);

/* The most bytes that the thread has used since then. */
size_t pawl_port_stack_used(const pawl_thread *thread);

/* ---- Called by the port ---- */

/* Called unmasked, below every interrupt, once the running thread's registers are saved. Returns
   the thread to go on with, which may be the same. */
pawl_thread *pawl_threads_switch(void);

_Noreturn void pawl_thread_enter(void);

/* Sends the most urgent thread behind its equals, as the end of a time slice does. Call it masked,
   while some thread is ready. */
void pawl_threads_rotate(void);
