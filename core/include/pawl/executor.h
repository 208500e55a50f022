/* An executor runs its ready tasks one at a time: the most urgent first, and equals in the order in
   which they became ready. Its tasks never preempt each other.

   The main executor runs in pawl_run. An interrupt executor runs in a handler, so its tasks preempt
   those of the main executor and of less urgent interrupt executors:

       PAWL_INTERRUPT_EXECUTOR(urgent);

       pawl_executor_start(urgent, 0, 3);
       pawl_spawn_on(urgent, motor_control, 1);

   Tasks of different executors may share any primitive. */
#pragma once

#include <pawl/driver/waiter.h>
#include <pawl/irq.h>

PAWL_BEGIN_DECLS

/* Who runs an executor, and so how it is told that it has work. */
typedef enum {
    PAWL_ROLE_MAIN,      /* pawl_run, with no threads. Any interrupt has already ended its sleep. */
    PAWL_ROLE_INTERRUPT, /* A handler, whose line is pended. */
    PAWL_ROLE_THREAD,    /* Its host, whose turn is reviewed. So is the main one, with threads. */
    PAWL_ROLE_UNSERVED,  /* Nobody yet: a PAWL_THREAD_EXECUTOR that waits for its thread. */
    PAWL_ROLE_SCHEDULER, /* The switch of threads. What it has ready are their turns. */
    PAWL_ROLE_SELECT,    /* Nobody: the waits of a select name it, so that the first wake tells. */
} pawl_executor_role;

/* What an executor must see to before its next task. */
typedef enum {
    PAWL_GATE_OPEN,       /* Nothing. */
    PAWL_GATE_SUPERVISED, /* The supervisor chooses that task, or holds it back. */
    PAWL_GATE_ALARM,      /* Its timers, and then perhaps the supervisor. */
} pawl_gate;

typedef struct {
    pawl_waiter *tree; /* Only their keeper touches it, so nothing masks for that. */
    /* The head of a ring of timeouts, oldest first; or zero. Most are soon cancelled, so they join
       the tree only once one may be due, or a plain sleep may have to go behind one. */
    pawl_list_node unsorted;
    pawl_packed_us unsorted_us; /* With a ring: none is due before this, and the alarm knows. */
} pawl_timers;

struct pawl_executor {
    pawl_queue ready;
    uint8_t gate;     /* A pawl_gate. */
    uint8_t role;     /* A pawl_executor_role. */
    uint8_t level;    /* Its interrupt's priority, or else 0. */
    uint8_t doorbell; /* The port's name for that interrupt's line. */
    /* Its role's pawl_wake and pawl_executor_notify. Null where a push is enough. */
    void (*wake)(pawl_waiter *waiter);
    void (*notify)(pawl_executor *executor);
    struct pawl_task *polled; /* The latest. */
    union {
        pawl_timers timers;
        struct pawl_thread *host; /* Where a thread runs it, the scheduler has its timers. */
    };
};

/* One that stands beside the main executor: a handler's, a PAWL_THREAD_EXECUTOR, or the thread
   scheduler. */
typedef struct pawl_secondary_executor {
    pawl_executor executor;
    uint64_t alarm_us; /* Its share of the one alarm. */
    struct pawl_secondary_executor *next;
} pawl_secondary_executor;

/* What is running in the innermost executor, or in the thread. */
typedef struct {
    struct pawl_task *task;
    unsigned context;
    uintptr_t stack_top; /* Tasks' stack frames lie below this, and are gone when they suspend. */
} pawl_running_task;

/* The state of scheduling on one processor. */
typedef struct {
    pawl_executor main_executor;
    pawl_secondary_executor *secondary_executors; /* Those that are started. */
    struct pawl_scheduler *threads;               /* Null until threads are used. */
    struct pawl_loans *loans;                     /* Null until there is a supervisor. */
    unsigned live_tasks;                          /* Threads and set callbacks count too. */
#if PAWL_CHECKED
    pawl_running_task running;
#endif
} pawl_processor;

extern pawl_processor pawl_cpu;

#if PAWL_CHECKED
#define pawl_running (pawl_cpu.running)
#else
extern pawl_running_task pawl_running; /* Never defined, so only a check can name it. */
#endif

/* Runs the main executor, and sleeps while no task is ready. Returns once every task, on any
   executor, and every thread has finished. Call it from main. */
void pawl_run(void);

#define PAWL_INTERRUPT_EXECUTOR(name)                                                              \
    static pawl_secondary_executor name;                                                           \
    static void name##_handler(void)                                                               \
    {                                                                                              \
        pawl_executor_serve(&(name).executor);                                                     \
    }                                                                                              \
    PAWL_STATIC_ASSERT(true, "takes the semicolon")

/* Gives an interrupt executor a line of its own, and a priority as in pawl_irq_attach that no
   other executor has. */
#define pawl_executor_start(name, line, priority)                                                  \
    pawl_executor_attach(&(name), name##_handler, line, PAWL_VETTED_PRIORITY(priority),            \
                         PAWL_CALLER("pawl_executor_start"))

void pawl_executor_attach(pawl_secondary_executor *executor, void (*handler)(void), unsigned line,
                          unsigned priority, const pawl_site *site);
void pawl_executor_serve(pawl_executor *executor);

PAWL_END_DECLS
