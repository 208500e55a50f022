/* Random operations do to a watch what they do to a model of one. */
#include "actors.h"

static PAWL_WATCH(uint32_t) subject;
static pawl_observer observers[ACTORS];

static struct {
    uint32_t value;
    uint32_t unseen[ACTORS];
    model_queue waiters;
} model;

PAWL_TASK_POOL(onlooker, ACTORS, { uint32_t id, value; })
{
    AWAIT_AS_ACTOR(pawl_watch_changed(&subject, &observers[self->id], &self->value));
    tell(self->id, pawl_outcome(), self->value);
}
PAWL_END

static void settle_model(void)
{
    for (unsigned id = 0; id < ACTORS; id++) {
        if (actors[id].is_alive && model.unseen[id]) {
            model_finish(id, model.unseen[id] - 1, model.value);
            model_remove(&model.waiters, id);
            model.unseen[id] = 0;
        }
    }
}

static void model_cancel(unsigned id)
{
    model_remove(&model.waiters, id);
}

static void set(uint32_t value)
{
    pawl_watch_set(&subject, value);
    model.value = value;
    for (unsigned id = 0; id < ACTORS; id++) {
        model.unseen[id]++;
    }
}

static void look(unsigned id)
{
    uint32_t value = 0;
    PAWL_ASSERT(pawl_watch_try_changed(&subject, &observers[id], &value) == (model.unseen[id] > 0));
    PAWL_ASSERT(value == (model.unseen[id] ? model.value : 0));
    model.unseen[id] = 0;
    PAWL_ASSERT(pawl_watch_try_get(&subject, &value) == (model.value != 0) && value == model.value);
}

static void act_at_random(uint32_t turn)
{
    const unsigned id = pawl_test_choose(ACTORS);
    const unsigned choice = pawl_test_choose(8);
    if (choice == 0) {
        set(turn);
    } else if (choice == 1 || actors[id].is_alive) {
        look(id);
    } else {
        SPAWN_ACTOR(onlooker, id, &model.waiters);
    }
    settle_model();
}

int main(void)
{
    run_actors();
}
