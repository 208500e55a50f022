/* One call serves a crowd, or drops a long backlog, and the scenario bounds the masked stretch. */
#include <pawl/pawl.h>

#include <stdio.h>

enum { CROWD = 48 };

static PAWL_PIPE(CROWD) stream;
static PAWL_WATCH(uint32_t) level;
static PAWL_PUBSUB(uint32_t, CROWD) topic;
static pawl_subscriber laggard;
static unsigned served;

PAWL_TASK_POOL(member, CROWD, {
    pawl_observer observer;
    pawl_subscriber subscriber;
    uint8_t byte;
})
{
    PAWL_AWAIT(pawl_pipe_read(&stream, &self->byte, 1));
    PAWL_AWAIT(pawl_watch_changed(&level, &self->observer, NULL));
    pawl_pubsub_subscribe(&topic, &self->subscriber);
    PAWL_AWAIT(pawl_pubsub_receive(&topic, &self->subscriber, NULL));
    pawl_pubsub_unsubscribe(&topic, &self->subscriber);
    PAWL_AWAIT(pawl_pubsub_publish(&topic, 0));
    served++;
}
PAWL_END

PAWL_TASK(host, { uint8_t bytes[CROWD]; })
{
    PAWL_AWAIT(pawl_pipe_write(&stream, self->bytes, CROWD));
    PAWL_AWAIT(pawl_yield());
    pawl_watch_set(&level, 1);
    PAWL_AWAIT(pawl_yield());
    pawl_pubsub_subscribe_detached(&topic, &laggard);
    while (pawl_pubsub_try_publish(&topic, 0)) {
    }
    PAWL_AWAIT(pawl_yield());
    PAWL_ASSERT(served == 0);
    pawl_pubsub_unsubscribe(&topic, &laggard);
}
PAWL_END

int main(void)
{
    for (unsigned i = 0; i < CROWD; i++) {
        pawl_spawn(member, 1);
    }
    pawl_spawn(host, 0);
    pawl_run();
    printf("served %u\n", served);
}
