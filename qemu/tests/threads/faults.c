/* A thread goes wrong in the way that FAULT names. Each such line ends in that name. */
#include <pawl/pawl.h>

#include <stdlib.h>

enum { NULL_STORE, ASSERTION, EXIT, RECURSION, BIG_FRAME, INTERRUPT, SWITCH, LOOP, MASKED_LOOP };

#ifndef FAULT
#define FAULT NULL_STORE
#endif
#ifndef USES_FPU
#define USES_FPU 0
#endif

static PAWL_THREAD(256) threads[2];
static volatile int zero, sink;
static volatile float real;
static char *volatile nowhere;

__attribute__((noinline)) static int descend(int depth)
{
    return zero ? 0 : descend(depth + 1) ^ zero; /* RECURSION */
}

__attribute__((noinline)) static void plunge(void)
{ /* BIG_FRAME */
    volatile char frame[4000];
    frame[0] = 1;
    (void)frame[0];
}

/* Leaves too little for what the core stacks. */
__attribute__((noinline)) static void fill_stack(bool switches)
{
    const uintptr_t limit = (uintptr_t)threads[1].thread.stack.limit;
    volatile char *frame = __builtin_alloca(pawl_port_stack_pointer() - limit - 24);
    frame[0] = 1;
    __asm__ volatile("" ::: "lr"); /* Only a return address on the stack outlives the fault. */
    if (switches) {
        pawl_port_switch_now();
    } else {
        pawl_port_ring(pawl_port_doorbell(0));
        pawl_synchronise();
    }
}

__attribute__((noinline)) static void go_wrong(void)
{
    /* clang-format off */
    switch (FAULT) {
    case NULL_STORE: *nowhere = 1; break; /* NULL_STORE */
    case ASSERTION: PAWL_ASSERT(zero); break; /* ASSERTION */
    case EXIT: exit(3);
    case RECURSION: sink = descend(0); break;
    case BIG_FRAME: plunge(); break;
    case INTERRUPT: fill_stack(false); break; /* INTERRUPT */
    case SWITCH: fill_stack(true); break; /* SWITCH */
    case LOOP: while (!zero) {} break; /* LOOP */
    default: pawl_critical_enter(); while (!zero) {} /* MASKED_LOOP */
    }
    /* clang-format on */
    pawl_thread_yield();
}

static void worker(void *is_faulty)
{
    if (USES_FPU) {
        real = real + 1;
    }
    if (is_faulty) {
        go_wrong(); /* CALLER */
    }
}

static void handler(void)
{
}

int main(void)
{
    pawl_irq_attach(0, handler, 1);
    pawl_irq_enable(0);
    pawl_thread_start(&threads[0], worker, NULL, 1);
    pawl_thread_start(&threads[1], worker, threads, 1);
    pawl_run();
    return 0;
}
