/* A task pends a line in a loop, whose handler signals a task on an interrupt executor. An
   operation is one whole cycle; the latency runs from `handler` to `woken`. */
#include <pawl/pawl.h>

enum { DEVICE_LINE, EXECUTOR_LINE };

static PAWL_SIGNAL(bool) event;
static uint32_t wakes;

PAWL_INTERRUPT_EXECUTOR(urgent);

static void handler(void)
{
    pawl_signal_set(&event, true);
}

PAWL_TASK(waiter, {})
{
    do {
        PAWL_AWAIT(pawl_signal_wait(&event, NULL));
        __asm__ volatile("woken_%=:" ::: "memory");
    } while (++wakes < OPERATIONS);
}
PAWL_END

PAWL_TASK(trigger, {})
{
    for (unsigned i = 0; i < OPERATIONS; i++) {
        pawl_irq_pend(DEVICE_LINE);
    }
}
PAWL_END

int main(void)
{
    pawl_irq_attach(DEVICE_LINE, handler, 2);
    pawl_irq_enable(DEVICE_LINE);
    pawl_executor_start(urgent, EXECUTOR_LINE, 1);
    pawl_spawn_on(urgent, waiter, 1);
    pawl_spawn(trigger, 1);
    pawl_run();
    return wakes != OPERATIONS;
}
