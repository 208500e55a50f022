/* The node that stands for a task wherever it waits, and the types that a wait is made of.
   Firmware needs none of this directly; <pawl/wait.h> is for writing new kinds of wait. */
#pragma once

#include <pawl/check.h>

typedef struct pawl_executor pawl_executor;
typedef struct pawl_waiter pawl_waiter;

/* Waiters ordered by priority, then by arrival. Zero is empty. */
typedef struct {
    pawl_waiter *first;
} pawl_queue;

/* Word alignment keeps padding out of every task on a 32-bit target. */
typedef uint64_t pawl_packed_us __attribute__((aligned(sizeof(void *))));

/* A waiter is in one place at a time: on a queue, in its executor's timer tree, or running.
   So the queue and the tree share its words. */
struct pawl_waiter {
    union {
        struct {
            pawl_waiter *next;
            pawl_waiter *previous;
            pawl_executor *executor;
            /* What the wait is about. These belong to the primitive that is waited on. */
            union {
                void *destination;
                const void *source;
                unsigned char value[sizeof(void *)];
            };
            size_t amount;
        };
        struct {
            pawl_waiter *earlier;
            pawl_waiter *later;
            uint16_t rank;
            pawl_packed_us deadline_us;
        };
    };
    uint8_t priority; /* The executor's level above the task's own priority. */
    uint8_t mode;     /* For the primitive. */
    uint8_t state;    /* A pawl_task_state, kept up in checked builds alone. */
};

typedef enum {
    PAWL_TASK_FINISHED,
    PAWL_TASK_READY,
    PAWL_TASK_RUNNING,
    PAWL_TASK_WAITING,
    PAWL_TASK_SLEEPING,
} pawl_task_state;

/* What starting a wait gives back. A wait that has suspended leaves interrupts masked. It is a
   struct so that nothing else can be awaited. */
typedef struct {
    bool suspended;
} pawl_status;

#define PAWL_DONE ((pawl_status){.suspended = false})
#define PAWL_SUSPENDED ((pawl_status){.suspended = true})

/* The waiter that a wait is started for. Only PAWL_AWAIT declares it, so a wait that is not
   awaited, or that stands in a handler, does not compile. */
#define PAWL_WAITER pawl_waits_belong_inside_PAWL_AWAIT
