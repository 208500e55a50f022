/* Random operations do to a pipe what they do to a model of one. */
#include "actors.h"

enum { CAPACITY = 5, LONGEST = CAPACITY + 2 };

typedef struct {
    size_t size;
    uint8_t bytes[LONGEST];
} piece;

static PAWL_PIPE(CAPACITY) subject;

static struct {
    model_queue bytes, writers, readers;
    piece pieces[ACTORS];
} model;

/* It covers the bytes past those moved too, which must be left alone. */
static uint32_t digest(const piece *moved)
{
    uint32_t sum = 0;
    for (size_t i = 0; i < LONGEST; i++) {
        sum = sum * 31 + moved->bytes[i];
    }
    return sum;
}

PAWL_TASK_POOL(mover, ACTORS, {
    unsigned id;
    bool writes;
    piece own;
})
{
    AWAIT_AS_ACTOR(self->writes ? pawl_pipe_write(&subject, self->own.bytes, self->own.size)
                                : pawl_pipe_read(&subject, self->own.bytes, self->own.size));
    tell(self->id, pawl_outcome(), digest(&self->own));
}
PAWL_END

static uint32_t model_move(piece *own, bool writes)
{
    uint32_t count = 0;
    for (; count < own->size && model.bytes.count != (writes ? CAPACITY : 0); count++) {
        if (writes) {
            model_push(&model.bytes, 0, own->bytes[count]);
        } else {
            own->bytes[count] = (uint8_t)model_pop(&model.bytes);
        }
    }
    return count;
}

static void settle_model(void)
{
    for (;;) {
        const bool writes = !(model.readers.count && model.bytes.count);
        if (writes && !(model.writers.count && model.bytes.count < CAPACITY)) {
            return;
        }
        const unsigned id = model_pop(writes ? &model.writers : &model.readers);
        const uint32_t count = model_move(&model.pieces[id], writes);
        model_finish(id, count, digest(&model.pieces[id]));
    }
}

static void model_cancel(unsigned id)
{
    model_remove(&model.writers, id);
    model_remove(&model.readers, id);
}

static void try_move(piece real, bool writes)
{
    piece modelled = real;
    const size_t count = writes ? pawl_pipe_try_write(&subject, real.bytes, real.size)
                                : pawl_pipe_try_read(&subject, real.bytes, real.size);
    PAWL_ASSERT(count == model_move(&modelled, writes) && digest(&real) == digest(&modelled));
}

static void act_at_random(uint32_t turn)
{
    piece own = {.size = 1 + pawl_test_choose(LONGEST)};
    for (size_t i = 0; i < LONGEST; i++) {
        own.bytes[i] = (uint8_t)(turn * LONGEST + i);
    }
    const unsigned id = pawl_test_choose(ACTORS);
    const bool writes = pawl_test_choose(2);
    if (actors[id].is_alive || pawl_test_choose(3) == 0) {
        try_move(own, writes);
    } else {
        model.pieces[id] = own;
        SPAWN_ACTOR(mover, id, writes ? &model.writers : &model.readers, .writes = writes,
                    .own = own);
    }
    settle_model();
}

int main(void)
{
    run_actors();
}
