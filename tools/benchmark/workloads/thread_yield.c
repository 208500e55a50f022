/* Two threads of equal priority each add one to a counter and yield. An operation is a
   yield. */
#include <pawl/pawl.h>

static PAWL_THREAD(256) threads[2];
static uint32_t counts[2];

static void count_and_yield(void *counter)
{
    for (uint32_t *count = counter; ++*count <= OPERATIONS / 2;) {
        pawl_thread_yield();
    }
    /* Had they not taken turns, the first to end would find the other far behind. */
    PAWL_ASSERT(counts[0] + counts[1] > OPERATIONS);
}

int main(void)
{
    pawl_thread_start(&threads[0], count_and_yield, &counts[0], 1);
    pawl_thread_start(&threads[1], count_and_yield, &counts[1], 1);
    pawl_run();
    return counts[0] + counts[1] != OPERATIONS + 2;
}
