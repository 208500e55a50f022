/* The thread scheduler, as the rest of the core and a port see it. Firmware wants <pawl/thread.h>.

   A thread is a task with an executor and a stack of its own. So whatever a task can wait for, a
   thread can, and its executor runs the branches of its selects. The scheduler is an executor too,
   whose ready queue holds a turn for each thread that has something to run. */
#pragma once

#include <pawl/driver/queue.h>
#include <pawl/port/port.h>
#include <pawl/task.h>

PAWL_BEGIN_DECLS

/* own code --(one plain wait)--> blocked --(its wake)--> own code
       |                             | (a timeout or another helper is ready)
       '--(a call or a select)--> serving --(its own task is polled)--> own code */
typedef enum {
    PAWL_THREAD_IN_OWN_CODE, /* Running or ready. That includes main in pawl_run. */
    PAWL_THREAD_BLOCKED,     /* It has no turn, and its executor has nothing to run. */
    PAWL_THREAD_SERVING,     /* It runs its executor's tasks until its wait is over. */
} pawl_thread_state;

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
    uint8_t state; /* A pawl_thread_state. */
#if PAWL_CHECKED
    pawl_running_task preempted;
    struct pawl_thread *named_before;
#endif
} pawl_thread;

typedef struct {
    void (*keep)(void); /* Null unless equals take turns. */
    uint32_t length_us;
    pawl_thread *thread; /* Whose slice is running down, or null. */
    pawl_instant since;
} pawl_time_slice;

typedef struct pawl_scheduler {
    /* Its timers are those of all executors that run in threads, main's too. */
    pawl_secondary_executor turns;
    pawl_thread *current;
    bool is_held; /* No switch may come. */
    /* The core calls through this, so that firmware without threads links none of this. */
    bool (*serve)(pawl_executor *executor);
    pawl_time_slice slice;
#if PAWL_CHECKED
    size_t (*stack_used)(const pawl_thread *thread);
#endif
} pawl_scheduler;

/* What pawl_cpu.threads points to, once threads are used. */
extern pawl_scheduler pawl_the_scheduler;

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

/* Shuts the scheduler's gate, so that the next switch does more than take the first turn. */
static inline void pawl_threads_take_care(void)
{
    if (pawl_cpu.threads->turns.executor.gate == PAWL_GATE_OPEN) {
        pawl_cpu.threads->turns.executor.gate = PAWL_GATE_SUPERVISED;
    }
}

/* Keeps the running thread on the processor, with interrupts open, until the release. Call both
   masked. */
static inline void pawl_threads_hold(void)
{
    pawl_cpu.threads->is_held = true;
    pawl_threads_take_care();
}

static inline void pawl_threads_release(void)
{
    pawl_cpu.threads->is_held = false;
    pawl_port_switch_soon();
}

/* ---- A port with threads supplies these, and the macros that <pawl/port/port.h> names ---- */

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

PAWL_NORETURN void pawl_thread_enter(void);

/* Sends the most urgent thread behind its equals, as the end of a time slice does. Call it masked,
   while some thread is ready. */
void pawl_threads_rotate(void);

PAWL_END_DECLS
