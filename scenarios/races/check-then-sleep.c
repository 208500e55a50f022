/* The idle scheduler unmasks and then sleeps. A handler that gets in between makes a thread ready,
   but its interrupt is spent, so the core sleeps with work to do.

   https://github.com/RIOT-OS/RIOT/commit/eec7aa2e4284ca1884e0b2f680c036bebe69e79e

   Finding: deadlock */
#include <pawl/pawl.h>
#include <pawl/test.h>

enum { DEVICE_LINE = 0 };

static volatile bool thread_ready;

static void device_handler(void)
{
    thread_ready = true;
}

/* Entered and left with interrupts masked. */
static void idle(uint32_t unmasked)
{
#ifdef BROKEN
    pawl_critical_exit(unmasked);
    pawl_wait_for_interrupt();
#else
    pawl_wait_for_interrupt();
    pawl_critical_exit(unmasked);
#endif
    pawl_critical_enter();
}

static void schedule(void)
{
    const uint32_t state = pawl_critical_enter();
    while (!thread_ready) {
        idle(state);
    }
    pawl_critical_exit(state);
}

int main(void)
{
    pawl_irq_attach(DEVICE_LINE, device_handler, 1);
    pawl_irq_enable(DEVICE_LINE);
    pawl_test_irq(DEVICE_LINE, 1);
    schedule();
    return 0;
}
