/* Runs a property test in which tasks, the actors, wait on a primitive, time out and are aborted.

   Each turn does one random thing, to the primitive and to a model of it. Then the same actors must
   be alive in both, and must have been told the same. */
#pragma once

#include "model.h"

enum { ACTORS = MODEL_SIZE, TURNS = 1500 };

/* The test supplies these. The second takes an actor out of the model. */
static void act_at_random(uint32_t turn);
static void model_cancel(unsigned id);

static struct {
    pawl_handle handle;
    PAWL_BRANCHES(2) limit;
    pawl_instant deadline;
    unsigned priority;
    uint32_t told;
    /* What the model says. */
    uint32_t expected;
    bool is_alive;
    bool is_timed;
} actors[ACTORS];

static struct {
    unsigned grants, timeouts, aborts;
} tally;

/* In an actor, whose frame has its `id`: a wait that may time out, and so end the actor. */
#define AWAIT_AS_ACTOR(wait)                                                                       \
    if (!actors[self->id].deadline.us) {                                                           \
        PAWL_AWAIT(wait);                                                                          \
    } else {                                                                                       \
        PAWL_AWAIT(pawl_before(&actors[self->id].limit, actors[self->id].deadline, wait));         \
        if (pawl_timed_out(&actors[self->id].limit)) {                                             \
            return;                                                                                \
        }                                                                                          \
    }                                                                                              \
    (void)0

/* Spawns an actor that is not alive, and queues it in the model. */
#define SPAWN_ACTOR(name, id_, queue, ...)                                                         \
    (cast(id_, queue),                                                                             \
     pawl_spawn_into(&actors[id_].handle, name, actors[id_].priority, .id = (id_), __VA_ARGS__))

/* Deadlines lie far apart, so that only the turn that waits for one reaches it. */
static inline void cast(unsigned id, model_queue *queue)
{
    static pawl_instant latest;
    actors[id].is_alive = true;
    actors[id].priority = 1 + pawl_test_choose(3);
    actors[id].is_timed = pawl_test_choose(2);
    actors[id].deadline = (pawl_instant){0};
    if (actors[id].is_timed) {
        latest = pawl_after(pawl_reached(latest) ? pawl_now() : latest, pawl_ms(200));
        actors[id].deadline = latest;
    }
    model_push(queue, actors[id].priority, id);
}

static inline void tell(unsigned id, uint32_t first, uint32_t second)
{
    actors[id].told = model_receipt(first, second) + 1;
}

/* The model's twin of `tell`, for an actor that lives on. */
static inline void model_tell(unsigned id, uint32_t first, uint32_t second)
{
    actors[id].expected = model_receipt(first, second) + 1;
    actors[id].is_timed = false;
    tally.grants++;
}

static inline void model_finish(unsigned id, uint32_t first, uint32_t second)
{
    model_tell(id, first, second);
    actors[id].is_alive = false;
}

static inline void model_remove(model_queue *queue, uint32_t value)
{
    size_t kept = 0;
    for (size_t i = 0; i < queue->count; i++) {
        if (queue->entries[i].value != value) {
            queue->entries[kept++] = queue->entries[i];
        }
    }
    queue->count = kept;
}

static void dismiss(unsigned id)
{
    actors[id].is_alive = actors[id].is_timed = false;
    model_cancel(id);
}

static void abort_actor(unsigned id)
{
    if (actors[id].is_alive) {
        pawl_abort(&actors[id].handle);
        dismiss(id);
        tally.aborts++;
    }
}

/* Returns the instant at which that happens. */
static pawl_instant time_one_out(void)
{
    unsigned first = ACTORS;
    for (unsigned id = 0; id < ACTORS; id++) {
        if (actors[id].is_timed &&
            (first == ACTORS || actors[id].deadline.us < actors[first].deadline.us)) {
            first = id;
        }
    }
    if (first == ACTORS) {
        return pawl_now();
    }
    dismiss(first);
    tally.timeouts++;
    return actors[first].deadline;
}

static void compare_with_model(void)
{
    for (unsigned id = 0; id < ACTORS; id++) {
        PAWL_ASSERT((pawl_fate_of(&actors[id].handle) == PAWL_ALIVE) == actors[id].is_alive);
        PAWL_ASSERT(actors[id].told == actors[id].expected);
        actors[id].told = actors[id].expected = 0;
    }
}

/* The least urgent task, so all others have settled when it comes back from a yield. */
PAWL_TASK(director, { uint32_t turn, choice; })
{
    for (self->turn = 1; self->turn <= TURNS + ACTORS; self->turn++) {
        self->choice = pawl_test_choose(16);
        if (self->turn > TURNS) {
            abort_actor(self->turn - TURNS - 1);
        } else if (self->choice == 0) {
            abort_actor(pawl_test_choose(ACTORS));
        } else if (self->choice == 1) {
            PAWL_AWAIT(pawl_sleep_until(time_one_out()));
        } else {
            act_at_random(self->turn);
        }
        PAWL_AWAIT(pawl_yield());
        compare_with_model();
    }
}
PAWL_END

static void run_actors(void)
{
    pawl_spawn(director, 0);
    pawl_run();
    PAWL_ASSERT(tally.grants && tally.timeouts && tally.aborts);
}
