/* A task publishes numbers on a topic of four, and two subscribers check them. An operation is a
   number, received by both. */
#include <pawl/pawl.h>

enum { SUBSCRIBERS = 2 };

static PAWL_PUBSUB(uint32_t, 4) numbers;
static uint32_t in_order;

PAWL_TASK(publisher, { uint32_t count; })
{
    for (; self->count < OPERATIONS; self->count++) {
        PAWL_AWAIT(pawl_pubsub_publish(&numbers, self->count));
    }
}
PAWL_END

PAWL_TASK_POOL(listener, SUBSCRIBERS, {
    pawl_subscriber subscriber;
    uint32_t count, value;
})
{
    pawl_pubsub_subscribe(&numbers, &self->subscriber);
    for (; self->count < OPERATIONS; self->count++) {
        PAWL_AWAIT(pawl_pubsub_receive(&numbers, &self->subscriber, &self->value));
        in_order += self->value == self->count;
    }
}
PAWL_END

int main(void)
{
    for (unsigned i = 0; i < SUBSCRIBERS; i++) {
        pawl_spawn(listener, 1);
    }
    pawl_spawn(publisher, 1);
    pawl_run();
    return in_order != SUBSCRIBERS * OPERATIONS;
}
