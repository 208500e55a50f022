/* Preemptive threads, for code that blocks deep inside a call chain.

       static PAWL_THREAD(1024) logger;

       static void log_lines(void *argument)
       {
           for (char letter;;) {
               PAWL_BLOCK(pawl_channel_receive(&letters, &letter));
               ...

       pawl_thread_start(&logger, log_lines, NULL, 3);

   Threads and the tasks of pawl_run share one scale of priorities, and the most urgent that is
   ready runs. main is a thread too. It starts at PAWL_PRIORITY_MAX, so that it can set up in peace,
   and its tasks run whenever it waits. There is no idle thread and no tick. */
#pragma once

#include <pawl/port/scheduler.h>
#include <pawl/waker.h>

PAWL_BEGIN_DECLS

/* The type of a thread with so many bytes of stack. It must be static, and starts as zero. */
#define PAWL_THREAD(stack_bytes)                                                                   \
    struct {                                                                                       \
        pawl_thread thread;                                                                        \
        uint64_t stack[(PAWL_PORT_STACK_BYTES(stack_bytes) + 7) / 8];                              \
        PAWL_STATIC_ASSERT((stack_bytes) >= PAWL_STACK_MIN,                                        \
                           "a thread's stack is at least 128 bytes");                              \
    }

enum { PAWL_STACK_MIN = 128 };

/* Has the thread call `function(argument)`, with a priority from 0 to PAWL_PRIORITY_MAX. It ends
   when that returns, and may then be started again. Reports call it by the function's name. Not for
   handlers. The argument may not be the address of a compound literal. */
#define pawl_thread_start(thread_, function, argument, priority)                                   \
    ({                                                                                             \
        const PAWL_AUTO pawl_started = (thread_);                                                  \
        void *const pawl_argument = (argument);                                                    \
        PAWL_START_WITHOUT_LITERAL(&pawl_argument, sizeof pawl_argument, argument);                \
        pawl_thread_launch(&pawl_started->thread, pawl_started->stack, sizeof pawl_started->stack, \
                           function, pawl_argument, priority, PAWL_CALLER(#function));             \
    })

/* In a thread or in main, at any depth: starts any awaitable, blocks until it is over, and gives
   its pawl_outcome. What the wait uses may lie on the thread's stack. */
#define PAWL_BLOCK(...)                                                                            \
    ({                                                                                             \
        __label__ pawl_resumed;                                                                    \
        PAWL_STATIC_ASSERT(!PAWL_IS_IN_BODY, "a task may not block; use PAWL_AWAIT");              \
        const pawl_site *const pawl_here = PAWL_CALLER(#__VA_ARGS__);                              \
        pawl_thread *const pawl_blocker = pawl_block_begin(pawl_here);                             \
        pawl_waiter *PAWL_WAITER = &pawl_blocker->task.waiter;                                     \
        void *pawl_label[1] PAWL_UNUSED, *pawl_frame PAWL_UNUSED; /* For pawl_call. */             \
        pawl_duration pawl_span PAWL_UNUSED;                      /* For pawl_within. */           \
        const PAWL_AUTO pawl_begun = (__VA_ARGS__);                                                \
    pawl_resumed:                                                                                  \
        PAWL_UNUSED;                                                                               \
        if (PAWL_KIND_OF(pawl_begun) != PAWL_CALL_WAIT) {                                          \
            PAWL_NOTE_SITE(&pawl_blocker->task,                                                    \
                           pawl_here); /* The arguments may have blocked too. */                   \
        }                                                                                          \
        pawl_block_end(pawl_blocker, pawl_begun.suspended, PAWL_KIND_OF(pawl_begun));              \
    })

/* A statement: blocks on a waker for as many wakes as it takes. */
#define PAWL_BLOCK_UNTIL(waker, condition)                                                         \
    while (!(condition))                                                                           \
    PAWL_BLOCK(pawl_waker_wait(waker, condition))

/* Awaitable: ends once the thread has ended, or at once if it is not running. Any number of threads
   and tasks may join. Cancelling a join does nothing to the thread. */
#define pawl_thread_join(thread_) pawl_thread_join_start(PAWL_WAITER, &(thread_)->thread)

/* Lets every other ready thread of the caller's priority run first. */
void pawl_thread_yield(void);

/* Changes the calling thread's own priority. What it inherits stays. */
void pawl_thread_set_priority(unsigned priority);

/* The most bytes of its stack that the thread has used since it started. */
#define pawl_thread_stack_used(thread_) pawl_port_stack_used(&(thread_)->thread)

/* From now on threads of equal priority take turns, of at most `length` of their own time. The
   alarm is set only while two of them are ready. A length of 0 ends that. */
void pawl_threads_round_robin(pawl_duration length);

/* An executor for pawl_spawn_on and the like, which a thread runs. Its tasks preempt less urgent
   threads and the tasks of other such executors, but never each other. */
#define PAWL_THREAD_EXECUTOR(name)                                                                 \
    static pawl_secondary_executor name =                                                          \
        PAWL_BRACED(.executor = PAWL_BRACED(.role = PAWL_ROLE_UNSERVED))

/* Gives the calling thread over to that executor for good. From then on it has the priority of the
   most urgent task there, and pawl_run waits for the tasks and not for the thread. */
#define pawl_thread_serve(name) pawl_thread_host(&(name).executor, PAWL_CALLER("its executor"))

/* ---- What the macros above are made of ---- */

void pawl_thread_launch(pawl_thread *thread, void *stack, size_t stack_size,
                        void (*function)(void *argument), void *argument, unsigned priority,
                        const pawl_site *site);
pawl_thread *pawl_block_begin(const pawl_site *site);
unsigned pawl_block_end(pawl_thread *thread, bool suspended, pawl_wait_kind kind);
pawl_status pawl_thread_join_start(pawl_waiter *waiter, pawl_thread *thread);
PAWL_NORETURN void pawl_thread_host(pawl_executor *executor, const pawl_site *site);

PAWL_END_DECLS
