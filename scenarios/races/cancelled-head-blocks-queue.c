/* A fair semaphore wakes only the head of its queue. When a head that wants too many permits is
   cancelled, its successor is not woken, and sleeps although there are enough for it.

   https://github.com/embassy-rs/embassy/pull/6964

   Finding: deadlock */
#include <pawl/pawl.h>
#include <pawl/test.h>

enum { RELEASE_LINE = 0, TIMEOUT_LINE = 1 };
enum { GREEDY, MODEST, WAITERS };

/* In order of arrival. Both have found the semaphore empty. */
static volatile struct {
    unsigned wanted; /* Zero once it has left the queue. */
    bool woken;
} waiters[WAITERS] = {[GREEDY] = {.wanted = 2}, [MODEST] = {.wanted = 1}};

static volatile unsigned permits;
static volatile bool greedy_timed_out;

static void wake_head(void)
{
    for (unsigned i = 0; i < WAITERS; i++) {
        if (waiters[i].wanted) {
            waiters[i].woken = true;
            return;
        }
    }
}

static void cancel(unsigned waiter)
{
    const uint32_t state = pawl_critical_enter();
    waiters[waiter].wanted = 0;
#ifndef BROKEN
    wake_head();
#endif
    pawl_critical_exit(state);
}

static bool poll_head(unsigned head)
{
    const uint32_t state = pawl_critical_enter();
    waiters[head].woken = false;
    const bool acquired = permits >= waiters[head].wanted;
    if (acquired) {
        permits -= waiters[head].wanted;
        waiters[head].wanted = 0;
    }
    pawl_critical_exit(state);
    return acquired;
}

static void release_handler(void)
{
    permits++;
    wake_head();
}

static void timeout_handler(void)
{
    greedy_timed_out = true;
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

int main(void)
{
    pawl_irq_attach(RELEASE_LINE, release_handler, 1);
    pawl_irq_enable(RELEASE_LINE);
    pawl_irq_attach(TIMEOUT_LINE, timeout_handler, 1);
    pawl_irq_enable(TIMEOUT_LINE);
    pawl_test_irq(RELEASE_LINE, 1);
    pawl_test_irq(TIMEOUT_LINE, 1);

    sleep_until(&greedy_timed_out);
    cancel(GREEDY);
    do {
        sleep_until(&waiters[MODEST].woken);
    } while (!poll_head(MODEST));
    return 0;
}
