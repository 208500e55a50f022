/* Under a kernel that is not Pawl's, one thread wakes another at each of SIZE ticks. */
#include "kernel.h"

static semaphore work;

static void producer(void)
{
    for (;;) {
        sleep_ticks(1);
        give(&work);
    }
}

static void consumer(void)
{
    for (unsigned i = 0; i < SIZE; i++) {
        take(&work);
    }
    finish(0);
}

int main(void)
{
    SPAWN(producer, 1, 128);
    SPAWN(consumer, 2, 128);
    run_threads();
}
