/* Random operations do to a zero-copy channel what they do to a model of one. */
#include "actors.h"

enum { CAPACITY = 3 };

static PAWL_ZERO_COPY(uint32_t, CAPACITY) subject;

/* Tells a borrower to give its slot back: true to send it. */
static PAWL_SIGNAL(bool) cues[ACTORS];

static struct {
    unsigned free;
    model_queue values, senders, receivers;
    uint32_t slots[ACTORS]; /* What each writes, or has read. */
    bool is_borrowing[ACTORS];
} model = {.free = CAPACITY};

PAWL_TASK_POOL(borrower, ACTORS, {
    unsigned id;
    uint32_t value; /* 0 to receive. */
    uint32_t *slot;
    bool sends;
})
{
    if (self->value) {
        AWAIT_AS_ACTOR(pawl_zero_copy_reserve(&subject, &self->slot));
        *self->slot = self->value;
    } else {
        AWAIT_AS_ACTOR(pawl_zero_copy_receive(&subject, &self->slot));
    }
    tell(self->id, 0, *self->slot);
    PAWL_AWAIT(pawl_signal_wait(&cues[self->id], &self->sends));
    tell(self->id, 1, *self->slot);
    if (self->sends) {
        pawl_zero_copy_send(&subject, self->slot);
    } else {
        pawl_zero_copy_release(&subject, self->slot);
    }
}
PAWL_END

static void settle_model(void)
{
    unsigned id;
    if (model.senders.count && model.free) {
        id = model_pop(&model.senders);
        model.free--;
    } else if (model.receivers.count && model.values.count) {
        id = model_pop(&model.receivers);
        model.slots[id] = model_pop(&model.values);
    } else {
        return;
    }
    model.is_borrowing[id] = true;
    model_tell(id, 0, model.slots[id]);
}

static void model_cancel(unsigned id)
{
    model_remove(&model.senders, id);
    model_remove(&model.receivers, id);
    model.free += model.is_borrowing[id];
    model.is_borrowing[id] = false;
    settle_model();
}

static void cue(unsigned id, bool sends)
{
    pawl_signal_set(&cues[id], sends);
    model_finish(id, 1, model.slots[id]);
    model.is_borrowing[id] = false;
    if (sends) {
        model_push(&model.values, 0, model.slots[id]);
    } else {
        model.free++;
    }
}

static void try_send(uint32_t value)
{
    uint32_t *slot = pawl_zero_copy_try_reserve(&subject);
    PAWL_ASSERT((slot != NULL) == (model.free > 0));
    if (slot) {
        *slot = value;
        pawl_zero_copy_send(&subject, slot);
        model.free--;
        model_push(&model.values, 0, value);
    }
}

static void try_receive(void)
{
    const uint32_t *slot = pawl_zero_copy_try_receive(&subject);
    PAWL_ASSERT((slot != NULL) == (model.values.count > 0));
    if (slot) {
        PAWL_ASSERT(*slot == model_pop(&model.values));
        pawl_zero_copy_release(&subject, slot);
        model.free++;
    }
}

static void act_at_random(uint32_t turn)
{
    const unsigned id = pawl_test_choose(ACTORS);
    const bool sends = pawl_test_choose(2);
    if (model.is_borrowing[id]) {
        cue(id, sends);
    } else if (actors[id].is_alive) {
        sends ? try_send(turn) : try_receive();
    } else {
        model.slots[id] = sends ? turn : 0;
        SPAWN_ACTOR(borrower, id, sends ? &model.senders : &model.receivers,
                    .value = model.slots[id]);
    }
    settle_model();
}

int main(void)
{
    run_actors();
}
