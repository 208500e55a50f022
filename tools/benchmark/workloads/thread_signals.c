/* Two threads pass a number back and forth over two signals, and the second adds one.
   It has the priority SECOND, and the first has 1. An operation is a round trip. */
#include <pawl/pawl.h>

#include <stdlib.h>

static PAWL_THREAD(256) first, second;
static PAWL_SIGNAL(uint32_t) there, back;

static void ping(void *unused __attribute__((unused)))
{
    uint32_t value = 0;
    while (value < OPERATIONS) {
        pawl_signal_set(&there, value);
        PAWL_BLOCK(pawl_signal_wait(&back, &value));
    }
    exit(value != OPERATIONS);
}

static void pong(void *unused __attribute__((unused)))
{
    for (uint32_t value;;) {
        PAWL_BLOCK(pawl_signal_wait(&there, &value));
        pawl_signal_set(&back, value + 1);
    }
}

int main(void)
{
    pawl_thread_start(&first, ping, NULL, 1);
    pawl_thread_start(&second, pong, NULL, SECOND);
    pawl_run();
    return 1;
}
