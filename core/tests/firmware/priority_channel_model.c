/* Random operations do to a priority channel what they do to a model of one. */
#include "actors.h"

enum { CAPACITY = 5 };

static PAWL_PRIORITY_CHANNEL(uint32_t, CAPACITY) subject;

static struct {
    model_queue values, senders, receivers;
    model_entry offers[ACTORS];
} model;

PAWL_TASK_POOL(sender, ACTORS, {
    unsigned id;
    model_entry offer;
})
{
    AWAIT_AS_ACTOR(pawl_priority_channel_send(&subject, self->offer.value, self->offer.priority));
    tell(self->id, 0, 0);
}
PAWL_END

PAWL_TASK_POOL(receiver, ACTORS, { uint32_t id, value; })
{
    AWAIT_AS_ACTOR(pawl_priority_channel_receive(&subject, &self->value));
    tell(self->id, pawl_outcome(), self->value);
}
PAWL_END

static void settle_model(void)
{
    for (;;) {
        if (model.senders.count && model.values.count < CAPACITY) {
            const unsigned id = model_pop(&model.senders);
            model_push(&model.values, model.offers[id].priority, model.offers[id].value);
            model_finish(id, 0, 0);
        } else if (model.receivers.count && model.values.count) {
            const unsigned priority = model.values.entries[0].priority;
            model_finish(model_pop(&model.receivers), priority, model_pop(&model.values));
        } else {
            return;
        }
    }
}

static void model_cancel(unsigned id)
{
    model_remove(&model.senders, id);
    model_remove(&model.receivers, id);
}

static void try_send(model_entry offer)
{
    const bool has_room = model.values.count < CAPACITY;
    PAWL_ASSERT(pawl_priority_channel_try_send(&subject, offer.value, offer.priority) == has_room);
    if (has_room) {
        model_push(&model.values, offer.priority, offer.value);
    }
}

static void try_receive(void)
{
    uint32_t value = 0;
    PAWL_ASSERT(pawl_priority_channel_try_receive(&subject, &value) == (model.values.count > 0));
    PAWL_ASSERT(value == (model.values.count ? model_pop(&model.values) : 0));
}

static void act_at_random(uint32_t turn)
{
    const model_entry offer = {pawl_test_choose(4) * 85, turn};
    const unsigned id = pawl_test_choose(ACTORS);
    const bool sends = pawl_test_choose(2);
    if (actors[id].is_alive || pawl_test_choose(3) == 0) {
        sends ? try_send(offer) : try_receive();
    } else if (sends) {
        model.offers[id] = offer;
        SPAWN_ACTOR(sender, id, &model.senders, .offer = offer);
    } else {
        SPAWN_ACTOR(receiver, id, &model.receivers);
    }
    settle_model();
}

int main(void)
{
    run_actors();
}
