/* A queue that is served strictly from its head, for whoever writes a primitive: a waiter that
   cannot be admitted holds back all behind it, so none starves. The semaphore and the read-write
   lock are built on it. Zero is an empty turnstile. Call these masked. */
#pragma once

#include <pawl/driver/wait.h>
#include <pawl/task.h>

PAWL_BEGIN_DECLS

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

/* Null if nobody waits. */
static inline pawl_waiter *pawl_turnstile_head(const pawl_turnstile *turnstile)
{
    return turnstile->waiters.queue.first;
}

/* ---- The parts of the two functions below, which are inline so that constant rules fold in ----
 */

void pawl_turnstile_changed(pawl_watched_queue *waiters);

/* Has the usher ready just while the head can be admitted, and returns whether it can. */
bool pawl_turnstile_review_usher(pawl_turnstile *turnstile);

/* Admits one waiter at most, and returns whether there are more to admit. */
PAWL_INLINE bool pawl_turnstile_step(pawl_turnstile *turnstile, const pawl_turnstile_rules *rules)
{
    pawl_waiter *head = pawl_turnstile_head(turnstile);
    if (head && rules->admits(turnstile, head)) {
        pawl_queue_pop(&turnstile->waiters.queue);
        rules->grant(turnstile, head);
        pawl_wake(head);
    }
    if (rules->head_changed && turnstile->rules) {
        rules->head_changed(turnstile);
    }
    return (pawl_turnstile_head(turnstile) || turnstile->usher.waiter.place) &&
           pawl_turnstile_review_usher(turnstile);
}

/* ---- Waiting and admitting ---- */

/* The body of a wait, after pawl_wait_begin: admits the waiter, or parks it. */
PAWL_INLINE pawl_status pawl_turnstile_enter(pawl_turnstile *turnstile,
                                             const pawl_turnstile_rules *rules, pawl_waiter *waiter)
{
    if (rules->admits(turnstile, waiter) && pawl_would_lead(&turnstile->waiters.queue, waiter)) {
        rules->grant(turnstile, waiter);
        return PAWL_DONE;
    }
    turnstile->rules = rules;
    const pawl_status parked =
        pawl_park_watched(&turnstile->waiters, waiter, pawl_turnstile_changed);
    if (rules->head_changed) {
        rules->head_changed(turnstile);
    }
    return parked;
}

/* Admits all that it can. Call it inside pawl_critical_enter, which gave `state`. */
PAWL_INLINE void pawl_turnstile_advance(pawl_turnstile *turnstile,
                                        const pawl_turnstile_rules *rules, uint32_t state)
{
    while (PAWL_UNLIKELY(pawl_turnstile_step(turnstile, rules))) {
        pawl_critical_gap(state);
    }
}

PAWL_END_DECLS
