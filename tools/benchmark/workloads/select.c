/* As channel_ping_pong.c, but the second task waits for a stop signal or the channel. Stop never
 * comes. */
#include <pawl/pawl.h>

#include <stdlib.h>

static PAWL_CHANNEL(uint32_t, 1) there, back;
static PAWL_SIGNAL(bool) stop;

PAWL_TASK(ping, { uint32_t value; })
{
    while (self->value < OPERATIONS) {
        PAWL_AWAIT(pawl_channel_send(&there, self->value));
        PAWL_AWAIT(pawl_channel_receive(&back, &self->value));
    }
    exit(self->value != OPERATIONS);
}
PAWL_END

PAWL_TASK(pong, {
    PAWL_BRANCHES(2) race;
    uint32_t value;
})
{
    for (;;) {
        PAWL_AWAIT(pawl_select(&self->race, pawl_signal_wait(&stop, NULL),
                               pawl_channel_receive(&there, &self->value)));
        if (pawl_winner(&self->race) == 0) {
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
