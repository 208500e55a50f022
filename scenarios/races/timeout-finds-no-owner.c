/* A waiter whose lock timed out takes back the priority that it lent, but only when it next runs.
   The owner has that priority too, so it may unlock first, and the waiter follows a null pointer.

   https://github.com/zephyrproject-rtos/zephyr/pull/47906

   Finding: crash */
#include <pawl/pawl.h>
#include <pawl/test.h>

enum { TIMER_LINE = 0 };
enum { LOW = 1, HIGH };

typedef volatile struct {
    unsigned priority;
    bool is_waiting;
} record;

static PAWL_THREAD(512) holder;
static record low = {.priority = LOW}, high = {.priority = HIGH};
static record *volatile owner = &low;
static pawl_semaphore wakes;

static void end_wait(void)
{
    if (high.is_waiting) {
        high.is_waiting = false;
        pawl_semaphore_release(&wakes, 1);
    }
}

static void unlock(void *unused __attribute__((unused)))
{
    const uint32_t state = pawl_critical_enter();
    low.priority = LOW;
    owner = high.is_waiting ? &high : NULL;
    end_wait();
    pawl_critical_exit(state);
}

static void take_back_priority(void)
{
#ifndef BROKEN
    if (!owner) {
        return;
    }
#endif
    owner->priority = LOW;
}

static bool lock_with_timeout(void)
{
    uint32_t state = pawl_critical_enter();
    if (owner) {
        owner->priority = high.priority;
        high.is_waiting = true;
        pawl_test_irq(TIMER_LINE, 1);
        pawl_critical_exit(state);
        PAWL_BLOCK(pawl_semaphore_acquire(&wakes, 1));
        state = pawl_critical_enter();
    } else {
        owner = &high;
    }
    const bool locked = owner == &high;
    if (!locked) {
        take_back_priority();
    }
    pawl_critical_exit(state);
    return locked;
}

int main(void)
{
    pawl_irq_attach(TIMER_LINE, end_wait, 1);
    pawl_irq_enable(TIMER_LINE);
    pawl_thread_set_priority(HIGH);
    pawl_thread_start(&holder, unlock, NULL, HIGH); /* As it runs once it has inherited. */

    const bool locked = lock_with_timeout();
    PAWL_ASSERT(locked == (owner == &high));
    PAWL_ASSERT(low.priority == LOW);
    return 0;
}
