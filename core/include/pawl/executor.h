/* An executor runs its ready tasks one at a time: the most urgent first, and equals in the order in
   which they became ready. Its tasks never preempt each other.

   The main executor runs in pawl_run. An interrupt executor runs in a handler, so its tasks preempt
   those of the main executor and of less urgent interrupt executors:

       PAWL_INTERRUPT_EXECUTOR(urgent);

       pawl_executor_start(urgent, 0, 3);
       pawl_spawn_on(urgent, motor_control, 1);

   Tasks of different executors may share any primitive. */
#pragma once

#include <pawl/waiter.h>

/* While its gate is open an executor only runs task after task. A shut gate is above every address,
   so one comparison tells that a task is ready and that nothing else needs doing. */
#define PAWL_GATE_OPEN ((uintptr_t)0)
#define PAWL_GATE_SUPERVISED (UINTPTR_MAX - 1)
#define PAWL_GATE_ALARM UINTPTR_MAX

struct pawl_executor {
    pawl_queue ready;
    uintptr_t gate; /* One of the above. */
    union {
        pawl_waiter *timers; /* Only this executor touches the tree, so nothing masks for it. */
        struct pawl_thread *host; /* Where a thread runs it, the scheduler has its timers. */
    };
    uint8_t doorbell; /* The port's name for its line, a PAWL_DOORBELL_ value, or else 0. */
    uint8_t level;    /* Its interrupt's priority, or else 0. */
    uint16_t rank_seed;
};

/* One that stands beside the main executor: a handler's, a PAWL_THREAD_EXECUTOR, or the thread
   scheduler. */
typedef struct pawl_secondary_executor {
    pawl_executor executor;
    uint64_t alarm_us; /* Its share of the one alarm. */
    struct pawl_secondary_executor *next;
} pawl_secondary_executor;

extern pawl_executor pawl_main_executor;

/* Runs the main executor, and sleeps while no task is ready. Returns once every task, on any
   executor, and every thread has finished. Call it from main. */
void pawl_run(void);

#define PAWL_INTERRUPT_EXECUTOR(name)                                                              \
    static pawl_secondary_executor name;                                                           \
    static void name##_handler(void)                                                               \
    {                                                                                              \
        pawl_executor_serve(&(name).executor);                                                     \
    }                                                                                              \
    _Static_assert(true, "takes the semicolon")

/* Gives an interrupt executor a line of its own, and a priority as in pawl_irq_attach that no
   other executor has. */
#define pawl_executor_start(name, line, priority)                                                  \
    pawl_executor_attach(&(name), name##_handler, line, priority,                                  \
                         PAWL_CALLER("pawl_executor_start"))

void pawl_executor_attach(pawl_secondary_executor *executor, void (*handler)(void), unsigned line,
                          unsigned priority, const pawl_site *site);
void pawl_executor_serve(pawl_executor *executor);
