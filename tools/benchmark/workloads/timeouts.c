/* As channel_ping_pong.c, but both receives have a timeout of 100 ms that never expires. */
#include <pawl/pawl.h>

#include <stdlib.h>

static PAWL_CHANNEL(uint32_t, 1) there, back;

PAWL_TASK(ping, {
    PAWL_BRANCHES(2) limit;
    uint32_t value;
})
{
    while (self->value < OPERATIONS) {
        PAWL_AWAIT(pawl_channel_send(&there, self->value));
        PAWL_AWAIT(
            pawl_within(&self->limit, pawl_ms(100), pawl_channel_receive(&back, &self->value)));
        if (pawl_timed_out(&self->limit)) {
            break;
        }
    }
    exit(self->value != OPERATIONS);
}
PAWL_END

PAWL_TASK(pong, {
    PAWL_BRANCHES(2) limit;
    uint32_t value;
})
{
    for (;;) {
        PAWL_AWAIT(
            pawl_within(&self->limit, pawl_ms(100), pawl_channel_receive(&there, &self->value)));
        if (pawl_timed_out(&self->limit)) {
            return;
        }
        PAWL_AWAIT(pawl_channel_send(&back, self->value + 1));
    }
}
PAWL_END

int main(void)
{
    pawl_spawn(ping, 1);
    pawl_spawn(pong, 1);
    pawl_run();
    return 1;
}
