/* A queue that is served strictly from its head, for whoever writes a primitive: a waiter that
   cannot be admitted holds back all behind it, so none starves. The semaphore and the read-write
   lock are built on it. Zero is an empty turnstile. Call these masked. */
#pragma once

#include <pawl/task.h>
#include <pawl/wait.h>

typedef struct pawl_turnstile pawl_turnstile;

typedef struct {
    bool (*admits)(const pawl_turnstile *turnstile, const pawl_waiter *waiter);
    /* Does the part of a waiter that it admits. */
    void (*grant)(pawl_turnstile *turnstile, pawl_waiter *waiter);
    /* Optional: the head of the queue, or its priority, may have changed. */
    void (*head_changed)(pawl_turnstile *turnstile);
} pawl_turnstile_rules;

struct pawl_turnstile {
    pawl_watched_queue waiters;
    const pawl_turnstile_rules *rules; /* Set once a waiter has parked. */
    /* One change may admit many waiters, and come where the mask cannot be opened between them. So
       while the head can be admitted, this task is ready in the head's executor to do it. */
    pawl_task usher;
};

/* The body of a wait, after pawl_wait_begin: admits the waiter, or parks it. */
pawl_status pawl_turnstile_enter(pawl_turnstile *turnstile, const pawl_turnstile_rules *rules,
                                 pawl_waiter *waiter);

/* Admits all that it can. Call it inside pawl_critical_enter, which gave `state`. */
void pawl_turnstile_advance(pawl_turnstile *turnstile, uint32_t state);

/* Null if nobody waits. */
static inline pawl_waiter *pawl_turnstile_head(const pawl_turnstile *turnstile)
{
    return turnstile->waiters.queue.first;
}
