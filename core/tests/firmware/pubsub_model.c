/* Random operations do to a topic what they do to a model with a queue for each subscriber. */
#include "actors.h"

/* The first actors receive, each for its own subscriber, and the rest publish. */
enum { CAPACITY = 3, SUBSCRIBERS = 3 };

static PAWL_PUBSUB(uint32_t, CAPACITY) subject;
static pawl_subscriber subscribers[SUBSCRIBERS];

static struct {
    struct {
        bool is_subscribed;
        uint32_t lag;
        model_queue inbox;
    } readers[SUBSCRIBERS];
    model_queue publishers, receivers;
    uint32_t offers[ACTORS];
} model;

PAWL_TASK_POOL(publisher, ACTORS, { uint32_t id, value; })
{
    AWAIT_AS_ACTOR(pawl_pubsub_publish(&subject, self->value));
    tell(self->id, pawl_outcome(), 0);
}
PAWL_END

PAWL_TASK_POOL(receiver, SUBSCRIBERS, { uint32_t id, value; })
{
    AWAIT_AS_ACTOR(pawl_pubsub_receive(&subject, &subscribers[self->id], &self->value));
    tell(self->id, pawl_outcome(), self->value);
}
PAWL_END

static bool model_has_room(void)
{
    bool has_room = true;
    for (unsigned id = 0; id < SUBSCRIBERS; id++) {
        has_room = has_room && model.readers[id].inbox.count < CAPACITY;
    }
    return has_room;
}

static uint32_t model_publish(uint32_t value)
{
    uint32_t audience = 0;
    for (unsigned id = 0; id < SUBSCRIBERS; id++) {
        if (model.readers[id].inbox.count == CAPACITY) {
            model_pop(&model.readers[id].inbox);
            model.readers[id].lag++;
        }
        if (model.readers[id].is_subscribed) {
            model_push(&model.readers[id].inbox, 0, value);
            audience++;
        }
    }
    return audience;
}

static void settle_model(void)
{
    for (;;) {
        for (unsigned id = 0; id < SUBSCRIBERS; id++) {
            if (actors[id].is_alive && model.readers[id].inbox.count) {
                model_finish(id, model.readers[id].lag, model_pop(&model.readers[id].inbox));
                model_remove(&model.receivers, id);
                model.readers[id].lag = 0;
            }
        }
        if (!model.publishers.count || !model_has_room()) {
            return;
        }
        const unsigned id = model_pop(&model.publishers);
        model_finish(id, model_publish(model.offers[id]), 0);
    }
}

static void model_cancel(unsigned id)
{
    model_remove(&model.publishers, id);
    model_remove(&model.receivers, id);
}

static void try_receive(unsigned id)
{
    uint32_t value;
    const bool has_message = model.readers[id].inbox.count > 0;
    PAWL_ASSERT(pawl_pubsub_try_receive(&subject, &subscribers[id], &value) == has_message);
    if (has_message) {
        PAWL_ASSERT(value == model_pop(&model.readers[id].inbox));
        PAWL_ASSERT(pawl_subscriber_lag(&subscribers[id]) == model.readers[id].lag);
        model.readers[id].lag = 0;
    }
}

static void act_as_reader(unsigned id, unsigned choice)
{
    if (!model.readers[id].is_subscribed) {
        pawl_pubsub_subscribe_detached(&subject, &subscribers[id]);
        model.readers[id].is_subscribed = true;
    } else if (actors[id].is_alive || choice == 0) {
        try_receive(id);
    } else if (choice == 1) {
        pawl_pubsub_unsubscribe(&subject, &subscribers[id]);
        memset(&model.readers[id], 0, sizeof model.readers[id]);
    } else {
        SPAWN_ACTOR(receiver, id, &model.receivers);
    }
}

static void act_as_writer(unsigned id, unsigned choice, uint32_t value)
{
    if (choice == 0) {
        pawl_pubsub_overwrite(&subject, value);
        model_publish(value);
    } else if (actors[id].is_alive || choice == 1) {
        PAWL_ASSERT(pawl_pubsub_try_publish(&subject, value) == model_has_room());
        if (model_has_room()) {
            model_publish(value);
        }
    } else {
        model.offers[id] = value;
        SPAWN_ACTOR(publisher, id, &model.publishers, .value = value);
    }
}

/* Readers and writers take turns at being the busier, so that both come to wait. */
static void act_at_random(uint32_t turn)
{
    const unsigned id = pawl_test_choose(SUBSCRIBERS);
    const unsigned choice = pawl_test_choose(6);
    if (pawl_test_choose(8) < (turn / 50 % 2 ? 7 : 4)) {
        act_as_reader(id, choice);
    } else {
        act_as_writer(SUBSCRIBERS + id, choice, turn);
    }
    settle_model();
}

int main(void)
{
    run_actors();
}
