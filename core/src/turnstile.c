#include "cancel.h"
#include "ready.h"
#include "rules.h"

#include <pawl/turnstile.h>

static bool admits_head(const pawl_turnstile *turnstile)
{
    const pawl_waiter *head = pawl_turnstile_head(turnstile);
    return head && turnstile->rules->admits(turnstile, head);
}

static void report_head(pawl_turnstile *turnstile)
{
    if (turnstile->rules && turnstile->rules->head_changed) {
        turnstile->rules->head_changed(turnstile);
    }
}

static void run_usher(pawl_task *usher)
{
    pawl_port_mask();
    pawl_turnstile_advance(PAWL_CONTAINER_OF(usher, pawl_turnstile, usher), 0);
}

static void dismiss_usher(pawl_task *usher)
{
    if (pawl_place_of(&usher->waiter)) {
        pawl_task_detach(usher);
        usher->waiter.place = 0;
    }
}

static void summon_usher(pawl_task *usher, pawl_waiter *head)
{
    pawl_servant_prepare(usher, pawl_task_root((pawl_task *)head), run_usher);
    usher->waiter.priority = head->priority; /* A branch may inherit more than its root. */
    pawl_task_schedule(usher);
}

/* Admits one waiter at most, and returns whether there are more to admit. */
static bool step(pawl_turnstile *turnstile)
{
    if (admits_head(turnstile)) {
        pawl_waiter *head = pawl_queue_pop(&turnstile->waiters.queue);
        turnstile->rules->grant(turnstile, head);
        pawl_wake(head);
    }
    report_head(turnstile);
    dismiss_usher(&turnstile->usher);
    if (!admits_head(turnstile)) {
        return false;
    }
    summon_usher(&turnstile->usher, pawl_turnstile_head(turnstile));
    return true;
}

static void waiters_changed(pawl_watched_queue *waiters)
{
    step((pawl_turnstile *)waiters);
}

void pawl_turnstile_advance(pawl_turnstile *turnstile, uint32_t state)
{
    while (step(turnstile)) {
        pawl_critical_gap(state);
    }
}

pawl_status pawl_turnstile_enter(pawl_turnstile *turnstile, const pawl_turnstile_rules *rules,
                                 pawl_waiter *waiter)
{
    if (pawl_would_lead(&turnstile->waiters.queue, waiter) && rules->admits(turnstile, waiter)) {
        rules->grant(turnstile, waiter);
        return PAWL_DONE;
    }
    turnstile->rules = rules;
    const pawl_status parked = pawl_park_watched(&turnstile->waiters, waiter, waiters_changed);
    report_head(turnstile);
    return parked;
}
