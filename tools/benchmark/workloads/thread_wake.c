/* A thread pends a line in a loop, whose handler signals a more urgent thread. The
   latency runs from `handler` to `woken`. */
#include <pawl/pawl.h>

enum { DEVICE_LINE };

static PAWL_THREAD(256) urgent, background;
static PAWL_SIGNAL(bool) event;
static uint32_t wakes;

static void handler(void)
{
    pawl_signal_set(&event, true);
}

static void wait_for_events(void *unused __attribute__((unused)))
{
    do {
        PAWL_BLOCK(pawl_signal_wait(&event, NULL));
        __asm__ volatile("woken_%=:" ::: "memory");
    } while (++wakes < OPERATIONS);
}

static void trigger(void *unused __attribute__((unused)))
{
    for (unsigned i = 0; i < OPERATIONS; i++) {
        pawl_irq_pend(DEVICE_LINE);
    }
}

int main(void)
{
    pawl_irq_attach(DEVICE_LINE, handler, 2);
    pawl_irq_enable(DEVICE_LINE);
    pawl_thread_start(&urgent, wait_for_events, NULL, 2);
    pawl_thread_start(&background, trigger, NULL, 1);
    pawl_run();
    return wakes != OPERATIONS;
}
