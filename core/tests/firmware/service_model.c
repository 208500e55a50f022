/* Random operations do to a service what they do to a model of one. */
#include "actors.h"

enum { NOBODY = ACTORS };

static PAWL_SERVICE(uint32_t, uint32_t) subject;
static PAWL_SIGNAL(bool) cues[ACTORS];

/* Outside the frames, so that a write to a client that has gone shows. */
static uint32_t answers[ACTORS];

static struct {
    model_queue clients, servers;
    uint32_t questions[ACTORS];
    uint32_t answers[ACTORS];
    bool is_serving[ACTORS];
    unsigned client_of[ACTORS];
} model;

PAWL_TASK_POOL(client, ACTORS, {
    uint32_t id, question;
    pawl_request request;
})
{
    AWAIT_AS_ACTOR(
        pawl_service_request(&subject, &self->request, &self->question, &answers[self->id]));
    tell(self->id, pawl_outcome(), answers[self->id]);
}
PAWL_END

PAWL_TASK_POOL(server, ACTORS, {
    uint32_t id, question;
    pawl_ticket ticket;
})
{
    AWAIT_AS_ACTOR(pawl_service_accept(&subject, &self->ticket, &self->question));
    tell(self->id, 0, self->question);
    PAWL_AWAIT(pawl_signal_wait(&cues[self->id], NULL));
    const bool is_abandoned = pawl_ticket_is_abandoned(&self->ticket);
    tell(self->id, is_abandoned, pawl_service_reply(&subject, &self->ticket, ~self->question));
}
PAWL_END

static void settle_model(void)
{
    if (model.clients.count && model.servers.count) {
        const unsigned id = model_pop(&model.servers);
        model.is_serving[id] = true;
        model.client_of[id] = model_pop(&model.clients);
        model_tell(id, 0, model.questions[model.client_of[id]]);
    }
}

static void model_close(unsigned client_id, unsigned outcome)
{
    if (client_id != NOBODY) {
        if (outcome == PAWL_ANSWERED) {
            model.answers[client_id] = ~model.questions[client_id];
        }
        model_finish(client_id, outcome, model.answers[client_id]);
    }
}

static void model_cancel(unsigned id)
{
    model_remove(&model.clients, id);
    model_remove(&model.servers, id);
    if (model.is_serving[id]) {
        model.is_serving[id] = false;
        model_close(model.client_of[id], PAWL_UNANSWERED);
    }
    for (unsigned each = 0; each < ACTORS; each++) {
        model.client_of[each] = model.client_of[each] == id ? NOBODY : model.client_of[each];
    }
}

static void cue(unsigned id)
{
    pawl_signal_set(&cues[id], true);
    model.is_serving[id] = false;
    model_finish(id, model.client_of[id] == NOBODY, model.client_of[id] != NOBODY);
    model_close(model.client_of[id], PAWL_ANSWERED);
}

static void try_serve(void)
{
    pawl_ticket ticket = {0};
    uint32_t question;
    PAWL_ASSERT(pawl_service_try_accept(&subject, &ticket, &question) == (model.clients.count > 0));
    if (model.clients.count) {
        PAWL_ASSERT(pawl_service_reply(&subject, &ticket, ~question));
        model_close(model_pop(&model.clients), PAWL_ANSWERED);
    }
}

static void act_at_random(uint32_t turn)
{
    PAWL_ASSERT(memcmp(answers, model.answers, sizeof answers) == 0);
    const unsigned id = pawl_test_choose(ACTORS);
    if (model.is_serving[id]) {
        cue(id);
    } else if (actors[id].is_alive) {
        try_serve();
    } else if (pawl_test_choose(5) < 3) {
        model.questions[id] = turn;
        SPAWN_ACTOR(client, id, &model.clients, .question = turn);
    } else {
        SPAWN_ACTOR(server, id, &model.servers);
    }
    settle_model();
}

int main(void)
{
    run_actors();
}
