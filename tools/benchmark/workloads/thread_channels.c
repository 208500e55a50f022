/* Two threads pass a number back and forth over two channels of capacity 1, and the
   second adds one. It has the priority SECOND, and the first has 1. An operation is a
   round trip. */
#include <pawl/pawl.h>

#include <stdlib.h>

static PAWL_THREAD(256) first, second;
static PAWL_CHANNEL(uint32_t, 1) there, back;

static void ping(void *unused __attribute__((unused)))
{
    uint32_t value = 0;
    while (value < OPERATIONS) {
        PAWL_BLOCK(pawl_channel_send(&there, value));
        PAWL_BLOCK(pawl_channel_receive(&back, &value));
    }
    exit(value != OPERATIONS);
}

static void pong(void *unused __attribute__((unused)))
{
    for (uint32_t value;;) {
        PAWL_BLOCK(pawl_channel_receive(&there, &value));
        PAWL_BLOCK(pawl_channel_send(&back, value + 1));
    }
}

int main(void)
{
    pawl_thread_start(&first, ping, NULL, 1);
    pawl_thread_start(&second, pong, NULL, SECOND);
    pawl_run();
    return 1;
}
