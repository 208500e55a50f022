/* An abort or a timeout takes effect though more urgent work keeps granting the victim's waits. */
#include "support.h"

#include <stdlib.h>

enum { FLOOD = 100, PROMPTLY = 5 };

static PAWL_CHANNEL(int, 0) numbers, there, back;
static PAWL_PIPE(8) bytes;
static pawl_handle victim, source;
static unsigned sent, received;

PAWL_TASK(producer, {})
{
    for (sent = received = 0; sent < FLOOD; sent++) {
        PAWL_AWAIT(pawl_channel_send(&numbers, 1));
        pawl_abort(&victim);
    }
}
PAWL_END

PAWL_ASYNC(consume, {})
{
    for (;;) {
        PAWL_AWAIT(pawl_channel_receive(&numbers, NULL));
        received++;
        pawl_work(pawl_ms(1));
    }
}
PAWL_END

PAWL_ASYNC(rally, { bool serves; })
{
    while (++received < FLOOD) {
        PAWL_AWAIT(pawl_channel_send(self->serves ? &there : &back, 1));
        PAWL_AWAIT(pawl_channel_receive(self->serves ? &back : &there, NULL));
        pawl_abort(&victim);
    }
}
PAWL_END

PAWL_ASYNC(receive_then_rally, { rally_frame rally; })
{
    PAWL_AWAIT(pawl_channel_receive(&there, NULL));
    PAWL_AWAIT(pawl_call(rally, &self->rally));
}
PAWL_END

PAWL_TASK(consumer, { consume_frame consume; })
{
    PAWL_AWAIT(pawl_call(consume, &self->consume));
}
PAWL_END

/* Each of its branches grants the other's wait, so they are never both idle by themselves. */
PAWL_TASK(players, {
    PAWL_BRANCHES(2) both;
    rally_frame first;
    receive_then_rally_frame second;
})
{
    PAWL_AWAIT(pawl_all(&self->both, pawl_call(rally, &self->first, .serves = true),
                        pawl_call(receive_then_rally, &self->second)));
}
PAWL_END

PAWL_ASYNC(work_then_sleep, {})
{
    pawl_work(pawl_ms(8));
    PAWL_AWAIT(pawl_sleep(pawl_ms(7)));
}
PAWL_END

PAWL_TASK(judge, {
    PAWL_BRANCHES(2) race;
    consume_frame consume;
    work_then_sleep_frame slow;
    char buffer[8];
})
{
    pawl_spawn_into(&victim, consumer, 1);
    pawl_spawn_into(&source, producer, 2);
    PAWL_AWAIT(pawl_join(&victim));
    PAWL_ASSERT(pawl_outcome() == PAWL_ABORTED && received == sent && sent < PROMPTLY);
    pawl_abort(&source);
    PAWL_AWAIT(pawl_join(&source));

    pawl_spawn_into(&source, producer, 2);
    PAWL_AWAIT(pawl_within(&self->race, pawl_ms(10), pawl_call(consume, &self->consume)));
    PAWL_ASSERT(pawl_timed_out(&self->race) && received == sent && sent < 10 + PROMPTLY);
    pawl_abort(&source);

    received = 0;
    pawl_spawn_into(&victim, players, 1);
    PAWL_AWAIT(pawl_join(&victim));
    PAWL_ASSERT(pawl_outcome() == PAWL_ABORTED && received < 2 * PROMPTLY);

    PAWL_AWAIT(pawl_within(&self->race, pawl_ms(10), pawl_call(work_then_sleep, &self->slow)));
    PAWL_ASSERT(pawl_timed_out(&self->race));

    PAWL_AWAIT(pawl_within(&self->race, pawl_ms(1), pawl_pipe_read(&bytes, self->buffer, 8)));
    PAWL_ASSERT(pawl_outcome() == 0 && pawl_outcome_of(&self->race, 0) == 0);
    exit(0);
}
PAWL_END

int main(void)
{
    pawl_spawn(judge, 1);
    pawl_run();
    return 1;
}
