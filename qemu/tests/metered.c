/* Spends a chosen number of instructions, or of bytes, on each thing that a limit bounds. */
#include <pawl/pawl.h>

#ifndef MASKED
#define MASKED 0
#endif
#ifndef LATENCY
#define LATENCY 0
#endif
#ifndef STACK
#define STACK 0
#endif
#ifndef THREADS
#define THREADS 0
#endif

#define SPEND(instructions) __asm__ volatile(".rept %c0\n\tnop\n\t.endr" : : "i"(instructions))

static PAWL_SIGNAL(bool) event;

static void handler(void)
{
    SPEND(LATENCY);
    pawl_signal_set(&event, true);
}

__attribute__((noinline)) static void use_stack(void)
{
    volatile char frame[4096 + STACK];
    frame[0] = 1;
    (void)frame[0];
}

__attribute__((noinline)) static void mask_for_long(void)
{
    const uint32_t state = pawl_critical_enter();
    SPEND(1000 + MASKED);
    pawl_critical_exit(state); /* UNMASK */
}

PAWL_TASK(responder, {})
{
    PAWL_AWAIT(pawl_signal_wait(&event, NULL));
}
PAWL_END

PAWL_TASK(trigger, {})
{
    pawl_irq_pend(0);
}
PAWL_END

static void respond(void *unused __attribute__((unused)))
{
    PAWL_BLOCK(pawl_signal_wait(&event, NULL));
}

static void mask_and_trigger(void *unused __attribute__((unused)))
{
    mask_for_long();
    pawl_irq_pend(0);
}

__attribute__((noinline)) static void start_threads(void)
{
    static PAWL_THREAD(512) threads[2];
    pawl_thread_start(&threads[0], respond, NULL, 2);
    pawl_thread_start(&threads[1], mask_and_trigger, NULL, 1);
}

int main(void)
{
    use_stack();
    pawl_irq_attach(0, handler, 1);
    pawl_irq_enable(0);
    if (THREADS) {
        start_threads();
    } else {
        mask_for_long();
        pawl_spawn(responder, 2);
        pawl_spawn(trigger, 1);
    }
    pawl_run();
}
