/* Each of SIZE tasks waits ten times, in the way that WAIT names. */
#include <pawl/pawl.h>

enum { UNTIL_SAME_TIME, UNTIL_OWN_TIME, ON_MUTEX, ON_CHANNEL, WITH_TIMEOUT, FOR_GOOD };
enum { ROUNDS = 10 };

static const unsigned way = WAIT;
static pawl_mutex mutex;
static PAWL_CHANNEL(unsigned, 1) channel;
static unsigned waits;

PAWL_TASK_POOL(member, SIZE, {
    unsigned number, round, value;
    PAWL_BRANCHES(2) race;
})
{
    for (; self->round < ROUNDS; self->round++, waits++) {
        if (way == UNTIL_SAME_TIME || way == UNTIL_OWN_TIME) {
            PAWL_AWAIT(pawl_sleep(pawl_us(1000000 + (way == UNTIL_OWN_TIME) * 97 * self->number)));
        } else if (way == ON_MUTEX) {
            PAWL_AWAIT(pawl_mutex_lock(&mutex));
            PAWL_AWAIT(pawl_sleep(pawl_ms(1)));
            pawl_mutex_unlock(&mutex);
        } else if (way == WITH_TIMEOUT) {
            PAWL_AWAIT(pawl_within(&self->race, pawl_hours(1),
                                   pawl_channel_receive(&channel, &self->value)));
            PAWL_ASSERT(!pawl_timed_out(&self->race));
        } else {
            PAWL_AWAIT(pawl_channel_receive(&channel, &self->value));
        }
    }
}
PAWL_END

PAWL_TASK(feeder, { unsigned sent; })
{
    for (; self->sent < SIZE * ROUNDS; self->sent++) {
        PAWL_AWAIT(pawl_channel_send(&channel, self->sent));
    }
}
PAWL_END

int main(void)
{
    for (unsigned i = 0; i < SIZE; i++) {
        pawl_spawn(member, 1 + i % 8, .number = i);
    }
    if (way == ON_CHANNEL || way == WITH_TIMEOUT) {
        pawl_spawn(feeder, 0);
    }
    pawl_run();
    return waits != SIZE * ROUNDS;
}
