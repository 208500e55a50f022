/* What is a thread's own: errno, thread-local variables, the rounding mode, and the heap while it
   is inside malloc. */
#include "support.h"

#include <errno.h>
#include <fenv.h>
#include <stdlib.h>

enum { WAKES = 100, BLOCKS = 4, BLOCK_SIZE = 24 };

static PAWL_THREAD(1024) first, second;
static PAWL_SIGNAL(bool) event;
static volatile bool is_over;

static void keep_errno(void *number)
{
    PAWL_ASSERT(errno == 0);
    errno = (int)(intptr_t)number;
    pawl_thread_yield();
    PAWL_ASSERT(errno == (intptr_t)number);
    (void)strtol("99999999999999999999", NULL, 10);
    PAWL_ASSERT(errno == ERANGE);
}

static void each_has_its_errno(void)
{
    errno = EDOM;
    pawl_thread_start(&first, keep_errno, (void *)EINVAL, 1);
    pawl_thread_start(&second, keep_errno, (void *)EIO, 1);
    pawl_run();
    PAWL_ASSERT(errno == EDOM);
}

static _Thread_local volatile int given = 7, zeroed;

static void keep_locals(void *number)
{
    PAWL_ASSERT(given == 7 && zeroed == 0);
    given = zeroed = (int)(intptr_t)number;
    pawl_thread_yield();
    PAWL_ASSERT(given == (intptr_t)number && zeroed == (intptr_t)number);
}

static void each_has_its_thread_locals(void)
{
    given = zeroed = 1;
    pawl_thread_start(&first, keep_locals, (void *)2, 1);
    pawl_thread_start(&second, keep_locals, (void *)3, 1);
    pawl_run();
    PAWL_ASSERT(given == 1 && zeroed == 1);
}

#ifdef FE_UPWARD /* Soft float has one rounding mode. */
static float a_third(void)
{
    static volatile float three = 3;
    volatile float third = 1 / three;
    return third;
}

static void keep_rounding(void *mode)
{
    PAWL_ASSERT(fegetround() == FE_TONEAREST);
    fesetround((int)(intptr_t)mode);
    pawl_thread_yield();
    PAWL_ASSERT(a_third() == ((intptr_t)mode == FE_UPWARD ? 0x1.555556p-2F : 0x1.555554p-2F));
}

static void each_has_its_rounding(void)
{
    pawl_thread_start(&first, keep_rounding, (void *)FE_UPWARD, 1);
    pawl_thread_start(&second, keep_rounding, (void *)FE_DOWNWARD, 1);
    pawl_run();
    PAWL_ASSERT(fegetround() == FE_TONEAREST);
}
#endif

/* Checks and frees the next of its blocks, and takes another. */
static void renew(char **block, char mark)
{
    PAWL_ASSERT(!*block || ((*block)[0] == mark && (*block)[BLOCK_SIZE - 1] == mark));
    free(*block);
    *block = malloc(BLOCK_SIZE);
    PAWL_ASSERT(*block);
    (*block)[0] = (*block)[BLOCK_SIZE - 1] = mark;
}

static void allocate_all_the_time(void *unused PAWL_UNUSED)
{
    static char *blocks[BLOCKS];
    for (unsigned i = 0; !is_over; i++) {
        renew(&blocks[i % BLOCKS], 'a');
    }
}

static void allocate_when_woken(void *unused PAWL_UNUSED)
{
    static char *blocks[BLOCKS];
    for (unsigned i = 0; i < WAKES; i++) {
        pawl_test_irq(0, 1);
        PAWL_BLOCK(pawl_signal_wait(&event, NULL));
        renew(&blocks[i % BLOCKS], 'b');
    }
    is_over = true;
}

static void wake(void)
{
    pawl_signal_set(&event, true);
}

static void the_heap_survives_preemption(void)
{
    start_line(0, wake, 1);
    pawl_thread_start(&first, allocate_all_the_time, NULL, 1);
    pawl_thread_start(&second, allocate_when_woken, NULL, 2);
    pawl_run();
}

int main(void)
{
    each_has_its_errno();
    each_has_its_errno();
    each_has_its_thread_locals();
#ifdef FE_UPWARD
    each_has_its_rounding();
#endif
    the_heap_survives_preemption();
    return 0;
}
