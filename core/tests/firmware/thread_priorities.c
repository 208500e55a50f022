/* All 32 priorities are distinct, when threads start and when they wake. */
#include "blocking.h"

enum { COUNT = PAWL_PRIORITY_MAX + 1 };

static PAWL_THREAD(512) threads[COUNT];
static pawl_semaphore gates[COUNT];
static unsigned runs;

static void run_twice(void *gate)
{
    const unsigned rank = PAWL_PRIORITY_MAX - (unsigned)((pawl_semaphore *)gate - gates);
    PAWL_ASSERT(runs++ == rank);
    PAWL_BLOCK(pawl_semaphore_acquire(gate, 1));
    PAWL_ASSERT(runs++ == COUNT + rank);
}

int main(void)
{
    /* An odd stride visits each priority once. */
    const unsigned stride = 2 * pawl_test_choose(COUNT / 2) + 1;
    for (unsigned i = 0; i < COUNT; i++) {
        const unsigned priority = i * stride % COUNT;
        pawl_thread_start(&threads[priority], run_twice, &gates[priority], priority);
    }
    PAWL_BLOCK(pawl_sleep(pawl_ms(20)));
    PAWL_ASSERT(runs == COUNT);
    for (unsigned i = 0; i < COUNT; i++) {
        pawl_semaphore_release(&gates[(i * stride + 7) % COUNT], 1);
    }
    pawl_run();
    PAWL_ASSERT(runs == 2 * COUNT);
    return 0;
}
