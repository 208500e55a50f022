/* A pin future looks for its event first and leaves its waker second. A one-shot interrupt in
   between has nobody to wake, and the task is never polled again.

   https://github.com/embassy-rs/embassy/commit/1c9f98e1b63296602da2aac0103bea917dcbdcd9

   Finding: deadlock */
#include <pawl/pawl.h>
#include <pawl/test.h>

enum { PIN_LINE = 0 };

static volatile bool pin_event;
static volatile bool *volatile pin_waker;
static volatile bool task_woken;

static void pin_handler(void)
{
    pawl_irq_disable(PIN_LINE);
    pin_event = true;
    if (pin_waker) {
        *pin_waker = true;
    }
}

static bool poll_pin(volatile bool *waker)
{
#ifdef BROKEN
    if (pin_event) {
        return true;
    }
    pin_waker = waker;
    return false;
#else
    pin_waker = waker;
    return pin_event;
#endif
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
    pawl_irq_attach(PIN_LINE, pin_handler, 1);
    pawl_irq_enable(PIN_LINE);
    pawl_test_irq(PIN_LINE, 1);
    while (!poll_pin(&task_woken)) {
        sleep_until(&task_woken);
        task_woken = false;
    }
    return 0;
}
