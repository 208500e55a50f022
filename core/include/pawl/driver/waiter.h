/* The node that stands for a task wherever it waits, and the types that a wait is made of.
   Firmware needs none of this directly; <pawl/driver/wait.h> is for writing new kinds of wait. */
#pragma once

#include <pawl/check.h>
#include <pawl/driver/list.h>

typedef struct pawl_executor pawl_executor;
typedef struct pawl_waiter pawl_waiter;

enum { PAWL_PRIORITY_BITS = 5, PAWL_PRIORITY_MAX = (1 << PAWL_PRIORITY_BITS) - 1 };

/* Waiters ordered by priority, then by arrival. Zero is empty. */
typedef struct {
    pawl_waiter *first;
} pawl_queue;

/* A queue whose owner must hear when a waiter is cancelled, or moves to another priority. */
typedef struct pawl_watched_queue {
    pawl_queue queue;
    void (*changed)(struct pawl_watched_queue *queue);
} pawl_watched_queue;

/* The low bits of a waiter's `place`, which tell what the rest points to. */
enum { PAWL_PLACE_WATCHED = 1, PAWL_PLACE_GROUP = 2 };

/* Word alignment keeps padding out of every task on a 32-bit target. */
typedef uint64_t pawl_packed_us __attribute__((aligned(sizeof(void *))));

/* A waiter is in one place at a time: on a queue, among its executor's timers, in a select, or
   running. So these share its words. */
struct pawl_waiter {
    union {
        struct {
            pawl_waiter *next;
            pawl_waiter *previous;
            /* What the wait is about. It belongs to the primitive that is waited on. */
            union {
                void *destination;
                const void *source;
                unsigned char value[sizeof(void *)];
                uintptr_t word;
            };
            /* The queue or the select that it waits in; 0 once its wait is granted. */
            uintptr_t place;
        };
        struct {
            pawl_waiter *earlier;
            pawl_waiter *later;
            pawl_packed_us deadline_us;
        };
        pawl_list_node unsorted;
    };
    pawl_executor *executor;
    union {
        uint16_t amount; /* For the primitive. What is left here is the wait's pawl_outcome. */
        uint16_t rank;
    };
    uint8_t priority; /* The executor's level above `own_priority`, or more by inheritance. */
    uint8_t own_priority : PAWL_PRIORITY_BITS; /* A branch has none, and keeps its index here. */
    bool is_asleep : 1;
    bool is_branch : 1;
    bool mode : 1; /* For the primitive. A sleep sets it while it is `unsorted`. */
#if PAWL_CHECKED
    uint8_t state; /* A pawl_task_state. */
#endif
};

typedef enum {
    PAWL_TASK_FINISHED,
    PAWL_TASK_READY,
    PAWL_TASK_RUNNING,
    PAWL_TASK_WAITING,
    PAWL_TASK_SLEEPING,
    PAWL_TASK_PREEMPTED, /* Only in reports. */
} pawl_task_state;

/* What starting a wait gives back. Interrupts are then masked, until the task or the next one goes
   on. It is a struct so that nothing else can be awaited. */
typedef struct {
    unsigned suspended; /* 0, or one of these: */
} pawl_status;

/* Where the waiter is. The first two spare a select from finding out. */
enum { PAWL_ON_A_QUEUE = 1, PAWL_AMONG_TIMERS, PAWL_ANYWHERE };

#define PAWL_DONE ((pawl_status){.suspended = 0})
#define PAWL_PARKED ((pawl_status){.suspended = PAWL_ON_A_QUEUE})
#define PAWL_ASLEEP ((pawl_status){.suspended = PAWL_AMONG_TIMERS})
#define PAWL_SUSPENDED ((pawl_status){.suspended = PAWL_ANYWHERE})

/* The waiter that a wait is started for. Only PAWL_AWAIT and PAWL_BLOCK declare it, so a wait
   that stands alone does not compile. */
#define PAWL_WAITER pawl_waits_belong_inside_PAWL_AWAIT_or_PAWL_BLOCK
