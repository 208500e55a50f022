/* Two tasks pass a number back and forth over two channels of capacity 1, and the second
   adds one. An operation is a round trip. */
#include <pawl/pawl.h>

#include <stdlib.h>

static PAWL_CHANNEL(uint32_t, 1) there, back;

PAWL_TASK(ping, { uint32_t value; })
{
    while (self->value < OPERATIONS) {
        PAWL_AWAIT(pawl_channel_send(&there, self->value));
        PAWL_AWAIT(pawl_channel_receive(&back, &self->value));
    }
    exit(self->value != OPERATIONS);
}
PAWL_END

PAWL_TASK(pong, { uint32_t value; })
{
    for (;;) {
        PAWL_AWAIT(pawl_channel_receive(&there, &self->value));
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
