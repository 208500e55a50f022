#include "../sched/cancel.h"
#include "../sched/ready.h"

#include <pawl/driver/turnstile.h>

static bool admits_head(const pawl_turnstile *turnstile)
{
    const pawl_waiter *head = pawl_turnstile_head(turnstile);
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): whoever parks sets the rules. */
    return head && turnstile->rules->admits(turnstile, head);
}

static void run_usher(pawl_task *usher)
{
    pawl_port_mask();
    pawl_turnstile *turnstile = PAWL_CONTAINER_OF(usher, pawl_turnstile, usher);
    pawl_turnstile_advance(turnstile, turnstile->rules, 0);
}

static void dismiss_usher(pawl_task *usher)
{
    if (usher->waiter.place) {
        pawl_waiter_unlink(&usher->waiter);
        usher->waiter.place = 0;
    }
}

static void summon_usher(pawl_task *usher, pawl_waiter *head)
{
    pawl_servant_prepare(usher, pawl_task_root((pawl_task *)head), run_usher);
    usher->waiter.priority = head->priority; /* A branch may inherit more than its root. */
    pawl_task_schedule(usher);
}

bool pawl_turnstile_review_usher(pawl_turnstile *turnstile)
{
    dismiss_usher(&turnstile->usher);
    if (!admits_head(turnstile)) {
        return false;
    }
    summon_usher(&turnstile->usher, pawl_turnstile_head(turnstile));
    return true;
}

void pawl_turnstile_changed(pawl_watched_queue *waiters)
{
    pawl_turnstile *turnstile = (pawl_turnstile *)waiters;
    pawl_turnstile_step(turnstile, turnstile->rules);
}
