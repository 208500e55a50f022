/* main and a thread of its priority each add one to a shared counter three times, as a
   separate load and store, and main joins the thread. The operation is the whole search: with none,
   main only sets up. Defining EXCLUDED makes that final count a failure. */
#include <pawl/pawl.h>

#ifndef EXCLUDED
#define EXCLUDED 0
#endif

enum { INCREMENTS = 3 };

static volatile uint32_t counter;
static PAWL_THREAD(512) other;

static void increment(void *unused __attribute__((unused)))
{
    for (int i = 0; i < INCREMENTS; i++) {
        const uint32_t value = counter;
        counter = value + 1;
    }
}

int main(void)
{
    if (!OPERATIONS) {
        return 0;
    }
    pawl_thread_start(&other, increment, NULL, PAWL_PRIORITY_MAX);
    increment(NULL);
    PAWL_BLOCK(pawl_thread_join(&other));
    const uint32_t total = counter;
    return total == EXCLUDED || total > 2 * INCREMENTS;
}
