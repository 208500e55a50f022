/* The timer of a timed lock reports a timeout whenever it fires. If it fires after the mutex was
   handed over and before it is stopped, the caller owns a mutex that it believes it did not get.

   https://github.com/RIOT-OS/RIOT/commit/f3b13cf90cb085e272abacf88d0f669e2d2d1af6

   Finding: assert */
#include <pawl/pawl.h>
#include <pawl/test.h>

enum { HOLDER_LINE = 0, TIMER_LINE = 1 };

static volatile enum { NOBODY, HOLDER, CALLER } owner = HOLDER;

static volatile struct {
    bool waiting;
    bool woken;
    bool timed_out;
} caller;

static void wake_caller(void)
{
    caller.waiting = false;
    caller.woken = true;
}

static void holder_unlocks(void)
{
    if (caller.waiting) {
        owner = CALLER;
        wake_caller();
    } else {
        owner = NOBODY;
    }
}

static void timer_handler(void)
{
#ifdef BROKEN
    caller.timed_out = true;
#else
    caller.timed_out = caller.waiting;
#endif
    if (caller.waiting) {
        wake_caller();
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

static bool lock_with_timeout(void)
{
    const uint32_t state = pawl_critical_enter();
    if (owner == NOBODY) {
        owner = CALLER;
        pawl_critical_exit(state);
        return true;
    }
    caller.waiting = true;
    pawl_test_irq(TIMER_LINE, 1);
    pawl_critical_exit(state);

    sleep_until(&caller.woken);
    pawl_irq_disable(TIMER_LINE);
    return !caller.timed_out;
}

int main(void)
{
    pawl_irq_attach(HOLDER_LINE, holder_unlocks, 1);
    pawl_irq_enable(HOLDER_LINE);
    pawl_irq_attach(TIMER_LINE, timer_handler, 1);
    pawl_irq_enable(TIMER_LINE);
    pawl_test_irq(HOLDER_LINE, 1);

    const bool locked = lock_with_timeout();
    PAWL_ASSERT(locked == (owner == CALLER));
    return 0;
}
