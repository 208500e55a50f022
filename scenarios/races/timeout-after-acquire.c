/* The timer of a timed lock reports a timeout whenever it fires. If it fires after the mutex was
   handed over and before it is stopped, the caller owns a mutex that it believes it did not get.

   https://github.com/RIOT-OS/RIOT/commit/f3b13cf90cb085e272abacf88d0f669e2d2d1af6

   Finding: assert */
#include <pawl/pawl.h>
#include <pawl/test.h>

enum { TIMER_LINE = 0 };

static PAWL_THREAD(512) holder;
static volatile enum { NOBODY, HOLDER, CALLER } owner = HOLDER;
static volatile bool is_waiting, timed_out;
static pawl_semaphore wakes;

static void wake_caller(void)
{
    if (is_waiting) {
        is_waiting = false;
        pawl_semaphore_release(&wakes, 1);
    }
}

static void unlock(void *unused __attribute__((unused)))
{
    const uint32_t state = pawl_critical_enter();
    owner = is_waiting ? CALLER : NOBODY;
    wake_caller();
    pawl_critical_exit(state);
}

static void timer_handler(void)
{
#ifdef BROKEN
    timed_out = true;
#else
    timed_out = is_waiting;
#endif
    wake_caller();
}

static bool lock_with_timeout(void)
{
    const uint32_t state = pawl_critical_enter();
    if (owner == NOBODY) {
        owner = CALLER;
        pawl_critical_exit(state);
        return true;
    }
    is_waiting = true;
    pawl_test_irq(TIMER_LINE, 1);
    pawl_critical_exit(state);

    PAWL_BLOCK(pawl_semaphore_acquire(&wakes, 1));
    pawl_irq_disable(TIMER_LINE);
    return !timed_out;
}

int main(void)
{
    pawl_irq_attach(TIMER_LINE, timer_handler, 1);
    pawl_irq_enable(TIMER_LINE);
    pawl_thread_start(&holder, unlock, NULL, 1);

    const bool locked = lock_with_timeout();
    PAWL_ASSERT(locked == (owner == CALLER));
    return 0;
}
