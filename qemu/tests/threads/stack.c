/* A thread on a small stack calls on each part of the harness, and prints how much it has used. */
#include <pawl/pawl.h>
#include <pawl/test.h>

#include <stdio.h>

#ifndef SIZE
#define SIZE 512
#endif
#ifndef FRAME
#define FRAME 8
#endif

static PAWL_THREAD(SIZE) thread;

static void handler(void)
{
}

static void use_harness(void *unused __attribute__((unused)))
{
    volatile char frame[FRAME];
    frame[0] = '!';
    putchar(frame[0]);
    pawl_gpio_toggle(pawl_gpio_output(2, false));
    pawl_test_irq(0, 1);
    pawl_wait_for_interrupt();
    pawl_work(pawl_ms(2));
    PAWL_BLOCK(pawl_sleep(pawl_ms(1 + pawl_test_choose(2))));
}

int main(void)
{
    pawl_irq_attach(0, handler, 1);
    pawl_irq_enable(0);
    PAWL_ASSERT(pawl_thread_stack_used(&thread) == 0);
    pawl_thread_start(&thread, use_harness, NULL, 1);
    pawl_run();
    printf("%zu\n", pawl_thread_stack_used(&thread));
    return 0;
}
