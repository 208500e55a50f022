/* Channels without slots, closed channels, and local objects. */
#include "support.h"

static PAWL_CHANNEL(char, 0) meeting;
static PAWL_CHANNEL(char, 1) closing, abandoned;
static PAWL_LOCAL_CHANNEL(char, 2) nearby;
static PAWL_LOCAL_SIGNAL(char) finished;

PAWL_TASK(host, { char letter; })
{
    PAWL_ASSERT(!pawl_channel_try_send(&meeting, 'x') && !pawl_channel_try_receive(&meeting, NULL));
    PAWL_AWAIT(pawl_channel_send(&meeting, 'a'));
    note('s');
    PAWL_AWAIT(pawl_channel_receive(&meeting, &self->letter));
    note(self->letter);
}
PAWL_END

PAWL_TASK(guest, { char letter; })
{
    PAWL_ASSERT(!pawl_channel_try_send(&meeting, 'x')); /* A sender is no receiver. */
    PAWL_AWAIT(pawl_channel_receive(&meeting, &self->letter));
    note(self->letter);
    PAWL_AWAIT(pawl_yield());
    PAWL_ASSERT(!pawl_channel_try_receive(&meeting, NULL) && pawl_channel_try_send(&meeting, 'b'));
}
PAWL_END

PAWL_TASK(sender, { char letter; })
{
    for (self->letter = '1';; self->letter++) {
        PAWL_AWAIT(pawl_channel_send_or_closed(&closing, self->letter));
        if (pawl_outcome() == PAWL_CLOSED) {
            note(self->letter);
            return;
        }
    }
}
PAWL_END

PAWL_TASK_POOL(drainer, 2, {
    bool from_abandoned;
    char letter;
})
{
    for (;;) {
        PAWL_AWAIT(pawl_channel_receive_or_closed(self->from_abandoned ? &abandoned : &closing,
                                                  &self->letter));
        note(pawl_outcome() == PAWL_CLOSED ? '.' : self->letter);
        if (pawl_outcome() == PAWL_CLOSED) {
            return;
        }
    }
}
PAWL_END

PAWL_TASK(closer, {})
{
    pawl_channel_close(&closing);
    pawl_channel_close(&abandoned);
    PAWL_ASSERT(pawl_channel_is_closed(&abandoned) && !pawl_channel_try_send(&abandoned, 'x'));
    pawl_spawn(drainer, 0);
}
PAWL_END

PAWL_TASK(producer, { char letter; })
{
    for (self->letter = 'a'; self->letter <= 'e'; self->letter++) {
        PAWL_AWAIT(pawl_channel_send(&nearby, self->letter));
    }
    PAWL_AWAIT(pawl_signal_wait(&finished, &self->letter));
    note(self->letter);
}
PAWL_END

PAWL_TASK(consumer, { char letter; })
{
    while (self->letter != 'e') {
        PAWL_AWAIT(pawl_channel_receive(&nearby, &self->letter));
        note(self->letter);
    }
    PAWL_AWAIT(pawl_yield());
    pawl_signal_set(&finished, '!');
    pawl_signal_set(&finished, '?');
    PAWL_ASSERT(pawl_signal_try_take(&finished, &self->letter) && self->letter == '?');
}
PAWL_END

int main(void)
{
    pawl_spawn(host, 1);
    pawl_spawn(guest, 1);
    pawl_run();
    PAWL_ASSERT(noted("asb"));

    pawl_spawn(sender, 2);
    pawl_spawn(drainer, 1, .from_abandoned = true);
    pawl_spawn(closer, 0);
    pawl_run();
    PAWL_ASSERT(noted("2.1."));

    pawl_spawn(consumer, 1);
    pawl_spawn(producer, 1);
    pawl_run();
    PAWL_ASSERT(noted("abcde!"));
    PAWL_ASSERT(pawl_channel_try_send(&nearby, 'z') && pawl_channel_try_receive(&nearby, NULL));
}
