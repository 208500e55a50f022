/* A waiter whose lock timed out takes back the priority that it lent, but only when it next runs.
   By then the owner may have unlocked, and the waiter follows a null pointer. The waiter is main; a
   handler plays the owner's call to unlock.

   https://github.com/zephyrproject-rtos/zephyr/pull/47906

   Finding: crash */
#include <pawl/pawl.h>
#include <pawl/test.h>

enum { OWNER_LINE = 0, TIMER_LINE = 1 };
enum { LOW = 1, HIGH };

typedef volatile struct {
    unsigned priority;
    bool waiting;
    bool woken;
} thread;

static thread low_thread = {.priority = LOW};
static thread high_thread = {.priority = HIGH};
static thread *volatile owner = &low_thread;

static void end_wait(void)
{
    high_thread.waiting = false;
    high_thread.woken = true;
}

static void low_thread_unlocks(void)
{
    low_thread.priority = LOW;
    owner = high_thread.waiting ? &high_thread : NULL;
    if (owner) {
        end_wait();
    }
}

static void sleep_until(const volatile bool *condition)
{
    while (!*condition) {
        const uint32_t state = pawl_critical_enter();
        if (!*condition) {
            pawl_wait_for_interrupt();
        }
        pawl_critical_exit(state);
    }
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
        owner->priority = high_thread.priority;
        high_thread.waiting = true;
        pawl_test_irq(TIMER_LINE, 1);
        pawl_critical_exit(state);
        sleep_until(&high_thread.woken);
        state = pawl_critical_enter();
    } else {
        owner = &high_thread;
    }
    const bool locked = owner == &high_thread;
    if (!locked) {
        take_back_priority();
    }
    pawl_critical_exit(state);
    return locked;
}

int main(void)
{
    pawl_irq_attach(OWNER_LINE, low_thread_unlocks, 1);
    pawl_irq_enable(OWNER_LINE);
    pawl_irq_attach(TIMER_LINE, end_wait, 1);
    pawl_irq_enable(TIMER_LINE);
    pawl_test_irq(OWNER_LINE, 1);

    const bool locked = lock_with_timeout();
    PAWL_ASSERT(locked == (owner == &high_thread));
    PAWL_ASSERT(low_thread.priority == LOW);
    return 0;
}
