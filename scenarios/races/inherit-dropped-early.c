/* Each mutex puts back the priority that its owner had when it locked. Unlocking an inner mutex
   thus throws away a boost that a waiter on the outer one still needs. The low thread is main; a
   handler plays the high thread up to where it blocks.

   https://github.com/zephyrproject-rtos/zephyr/issues/103539
   https://github.com/zephyrproject-rtos/zephyr/pull/113440

   Finding: assert */
#include <pawl/pawl.h>
#include <pawl/test.h>

enum { HIGH_THREAD_LINE = 0 };
enum { NO_WAITER, LOW, HIGH };
enum { OUTER, INNER, MUTEXES };

static volatile struct {
    bool held;
    unsigned priority_at_lock;
    unsigned waiter_priority;
} mutexes[MUTEXES];

static volatile unsigned owner_priority = LOW;

#ifndef BROKEN
static unsigned priority_owed(void)
{
    unsigned priority = LOW;
    for (unsigned i = 0; i < MUTEXES; i++) {
        if (mutexes[i].held && mutexes[i].waiter_priority > priority) {
            priority = mutexes[i].waiter_priority;
        }
    }
    return priority;
}
#endif

static void lock(unsigned mutex)
{
    const uint32_t state = pawl_critical_enter();
    mutexes[mutex].held = true;
    mutexes[mutex].priority_at_lock = owner_priority;
    pawl_critical_exit(state);
}

static void unlock(unsigned mutex)
{
    const uint32_t state = pawl_critical_enter();
    mutexes[mutex].held = false;
    mutexes[mutex].waiter_priority = NO_WAITER;
#ifdef BROKEN
    owner_priority = mutexes[mutex].priority_at_lock;
#else
    owner_priority = priority_owed();
#endif
    pawl_critical_exit(state);
}

static void high_thread_wants_outer(void)
{
    if (mutexes[OUTER].held) {
        mutexes[OUTER].waiter_priority = HIGH;
        owner_priority = HIGH;
    }
}

int main(void)
{
    pawl_irq_attach(HIGH_THREAD_LINE, high_thread_wants_outer, 1);
    pawl_irq_enable(HIGH_THREAD_LINE);
    pawl_test_irq(HIGH_THREAD_LINE, 1);

    lock(OUTER);
    lock(INNER);
    unlock(INNER);

    const uint32_t state = pawl_critical_enter();
    PAWL_ASSERT(owner_priority >= mutexes[OUTER].waiter_priority);
    pawl_critical_exit(state);

    unlock(OUTER);
    PAWL_ASSERT(owner_priority == LOW);
    return 0;
}
