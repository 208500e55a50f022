/* Goes wrong in the way that FAULT names. Each such line ends in that name. */
#include <pawl/pawl.h>

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    NULL_STORE,
    NULL_CALL,
    NULL_IN_LIBRARY,
    WRITE_TO_CODE,
    RECURSION,
    BIG_FRAMES,
    DIVISION,
    LONG_QUOTIENT,
    ASSERTION,
    ABORT,
    IN_HANDLER,
    EMPTY_LOOP,
    MASKED_LOOP,
    TASK_LOOP,
    SLEEP,
};

#ifndef FAULT
#define FAULT NULL_STORE
#endif

static volatile int zero, sink;
static char *volatile nowhere;
static void (*volatile nothing)(void);

__attribute__((noinline)) static int descend(int depth)
{
    volatile char frame[40];
    frame[0] = (char)depth;
    return zero ? 0 : descend(depth + 1) + frame[0]; /* RECURSION */
}

__attribute__((noinline)) static int plunge(int depth) /* BIG_FRAMES */
{
    volatile char frame[30000];
    frame[0] = (char)depth;
    return zero ? 0 : plunge(depth + 1) + frame[0];
}

static void handler(void)
{
    sink = (unsigned char)*nowhere; /* IN_HANDLER */
}

PAWL_TASK(stuck, {})
{
    /* clang-format off */
    while (!zero) {} /* TASK_LOOP */
    /* clang-format on */
}
PAWL_END

int main(void)
{
    /* clang-format off */
    switch (FAULT) {
    case NULL_STORE: *nowhere = 1; break; /* NULL_STORE */
    case NULL_CALL: nothing(); break; /* NULL_CALL */
    case NULL_IN_LIBRARY: sink = (int)strlen(nowhere); break; /* NULL_IN_LIBRARY */
    case WRITE_TO_CODE: nowhere = (char *)"text"; *nowhere = 1; break; /* WRITE_TO_CODE */
    case RECURSION: sink = descend(0); break;
    case BIG_FRAMES: sink = plunge(0); break;
    case DIVISION: sink = 7 / zero; break; /* DIVISION */
    case LONG_QUOTIENT: sink = (int)((1LL << 40) / zero); break; /* LONG_QUOTIENT */
    case ASSERTION: assert(zero); break; /* ASSERTION */
    case ABORT: abort(); /* ABORT */
    case IN_HANDLER: pawl_irq_attach(0, handler, 1); pawl_irq_enable(0); pawl_irq_pend(0); break;
    case EMPTY_LOOP: for (;;) {} /* EMPTY_LOOP */
    case MASKED_LOOP: pawl_critical_enter(); for (;;) { sink++; } /* MASKED_LOOP */
    case TASK_LOOP: pawl_spawn(stuck, 0); pawl_run(); break;
    default: pawl_wait_for_interrupt(); /* SLEEP */
    }
    /* clang-format on */
    return 0;
}
