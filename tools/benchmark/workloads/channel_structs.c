/* As channel_ping_pong.c, with an element of 12 bytes and a capacity of 4. */
#include <pawl/pawl.h>

#include <stdlib.h>

typedef struct {
    uint32_t value, rest[2];
} message;

static PAWL_CHANNEL(message, 4) there, back;

PAWL_TASK(ping, { message message; })
{
    while (self->message.value < OPERATIONS) {
        PAWL_AWAIT(pawl_channel_send_from(&there, &self->message));
        PAWL_AWAIT(pawl_channel_receive(&back, &self->message));
    }
    exit(self->message.value != OPERATIONS);
}
PAWL_END

PAWL_TASK(pong, { message message; })
{
    for (;;) {
        PAWL_AWAIT(pawl_channel_receive(&there, &self->message));
        self->message.value++;
        PAWL_AWAIT(pawl_channel_send_from(&back, &self->message));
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
