/* A thread with 1 KiB of stack, whose function USE keeps so many bytes of LOCALS there. */
#include <pawl/pawl.h>

#include <stdio.h>

#ifndef USE
#define USE one_array
#endif
#ifndef LOCALS
#define LOCALS 512
#endif

PAWL_NOINLINE static void touch(volatile char *bytes)
{
    bytes[0] = 1;
}

void one_array(void)
{
    char bytes[LOCALS];
    touch(bytes);
}

void variable_array(void)
{
    static volatile size_t size = LOCALS;
    char bytes[size];
    touch(bytes);
}

PAWL_NOINLINE static void descend(size_t left)
{
    char bytes[256];
    if (left > sizeof bytes) {
        descend(left - sizeof bytes);
    }
    touch(bytes);
}

void recursion(void)
{
    descend(LOCALS);
}

/* None of the rest keeps more than LOCALS at a time, however deep the host's stack gets. */

void arrays_in_turn(void)
{
    {
        char first[LOCALS];
        touch(first);
    }
    {
        char second[LOCALS];
        touch(second);
    }
}

static void handler(void)
{
    char bytes[4096];
    touch(bytes);
}

void interrupted(void)
{
    char bytes[LOCALS];
    pawl_irq_attach(0, handler, 1);
    pawl_irq_enable(0);
    pawl_irq_pend(0);
    touch(bytes);
}

void printing(void)
{
    char bytes[LOCALS];
    touch(bytes);
    printf("%d\n", bytes[0]);
}

static void run(void *function)
{
    ((void (*)(void))function)();
}

static void nothing(void)
{
}

/* The size must outlast a restart. */
int main(void)
{
    static PAWL_THREAD(1024) thread;
    pawl_thread_start(&thread, run, (void *)nothing, 1);
    PAWL_BLOCK(pawl_thread_join(&thread));
    pawl_thread_start(&thread, run, (void *)USE, 1);
    PAWL_BLOCK(pawl_thread_join(&thread));
}
