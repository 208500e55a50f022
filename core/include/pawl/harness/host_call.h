/* How firmware speaks to the machine, Pawl's own Cortex-M, when that runs it. Firmware never uses
   this itself.

   A call is the hint `dbg`, with the call's number in r12 and its arguments from r0 on. A chip
   takes it for a NOP, so an image that ships may hold the announcements, and is the one that was
   tested. */
#pragma once

#include <stdint.h>

enum { PAWL_HOST_CALL_HINT = 13 };

typedef enum {
    /* Announcements. They have no result. */
    PAWL_HOST_START,   /* r0: a pawl_task_layout, or null in a release build. main is next. */
    PAWL_HOST_THREADS, /* r0: a pawl_thread_layout */
    PAWL_HOST_EVENT,   /* r0 to r2: the kind, subject and value of a pawl_event */
    PAWL_HOST_OUTPUT,  /* r0: a byte that the console has taken */
    PAWL_HOST_FAIL,    /* r0 to r3: the arguments of pawl_fail */
    PAWL_HOST_EXIT,    /* r0: the status */
    PAWL_HOST_ENDING,  /* r0 and r1: a task, and a pawl_wait_ending */

    /* <pawl/test.h>, with the arguments and result of each function. */
    PAWL_HOST_TEST_IRQ,
    PAWL_HOST_TEST_EVENT,
    PAWL_HOST_TEST_CHOOSE,
    PAWL_HOST_TEST_POWER_CUT,
    PAWL_HOST_TEST_EXPECT_RESET,
    PAWL_HOST_TEST_REGISTERS,
    PAWL_HOST_TEST_LINE,

    /* r0 and r1: microseconds of pawl_work. Gives how many are left when something intervenes. */
    PAWL_HOST_WORK,

    /* r0 and r1: words, and how many. Each schedule that gets here prints them to the machine's own
       stderr, by which the search's tests see all outcomes. */
    PAWL_HOST_OUTCOME,

    PAWL_HOST_BOARD, /* A board numbers its own calls from here on. */
} pawl_host_call;

/* Addresses, and offsets in structs, by which the machine sees the tasks of a checked build. */
typedef struct {
    uint32_t running, running_size;                            /* pawl_running */
    uint32_t running_task, running_context, running_stack_top; /* In that. */
    uint32_t first_spawned;
    uint32_t root, name, instance, is_thread, state; /* In a task. */
    uint32_t site, next_spawned;                     /* Likewise. */
    uint32_t summarize;                              /* pawl_task_summarize */
    uint32_t summarize_call;                         /* pawl_call_summarize */
    uint32_t find_lock_cycle;                        /* pawl_find_lock_cycle */
} pawl_task_layout;

/* The same for threads, in any build. */
typedef struct {
    uint32_t current, first_turn, gate, is_held, slice; /* The scheduler's. */
    uint32_t next, previous;                            /* In a turn, which starts its thread. */
    uint32_t task, running, function, poll, stack_memory, stack_size; /* In a thread. */
    uint32_t preempted_task; /* Likewise, in a checked build. */
    uint32_t rotate;         /* pawl_threads_rotate */
} pawl_thread_layout;
