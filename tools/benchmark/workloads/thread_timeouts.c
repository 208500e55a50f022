/* As thread_channels.c, but both receives have a timeout of 100 ms that never expires. */
#include <pawl/pawl.h>

#include <stdlib.h>

static PAWL_THREAD(512) first, second;
static PAWL_CHANNEL(uint32_t, 1) there, back;

static void ping(void *unused __attribute__((unused)))
{
    PAWL_BRANCHES(2) limit;
    uint32_t value = 0;
    while (value < OPERATIONS) {
        PAWL_BLOCK(pawl_channel_send(&there, value));
        PAWL_BLOCK(pawl_within(&limit, pawl_ms(100), pawl_channel_receive(&back, &value)));
        if (pawl_timed_out(&limit)) {
            break;
        }
    }
    exit(value != OPERATIONS);
}

static void pong(void *unused __attribute__((unused)))
{
    PAWL_BRANCHES(2) limit;
    for (uint32_t value;;) {
        PAWL_BLOCK(pawl_within(&limit, pawl_ms(100), pawl_channel_receive(&there, &value)));
        if (pawl_timed_out(&limit)) {
            return;
        }
        PAWL_BLOCK(pawl_channel_send(&back, value + 1));
    }
}

int main(void)
{
    pawl_thread_start(&first, ping, NULL, 1);
    pawl_thread_start(&second, pong, NULL, 2);
    pawl_run();
    return 1;
}
