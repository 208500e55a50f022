/* Random reads, writes, timeouts and aborts do to a read-write lock what they do to a model. */
#include "crowd.h"

enum { READ, WRITE };

static pawl_rwlock subject;

static struct {
    model_queue line, holders; /* The holders are in order of arrival. */
} model;

PAWL_TASK_POOL(user, MODEL_SIZE, {
    member *who;
    pawl_rwlock_hold hold;
})
{
    if (self->who->request == WRITE) {
        AWAIT_OR_GIVE_UP(self->who, pawl_rwlock_write(&subject, &self->hold));
    } else {
        AWAIT_OR_GIVE_UP(self->who, pawl_rwlock_read(&subject, &self->hold));
    }
    PAWL_AWAIT(stay_with(self->who, 0));
    pawl_rwlock_unlock(&subject, &self->hold);
}
PAWL_END

static bool model_admits(uint32_t request)
{
    const member *holder = member_at(&model.holders, 0);
    return !holder || (holder->request == READ && request == READ);
}

static void settle_model(void)
{
    for (member *head; (head = member_at(&model.line, 0)) && model_admits(head->request);) {
        model_push(&model.holders, 0, (uint32_t)(head - crowd));
        expect_served(&model.line, head, 0);
    }
}

static void arrive(member *who)
{
    who->request = pawl_test_choose(3) ? READ : WRITE;
    pawl_spawn_into(&who->handle, user, who->priority, .who = who);
    line_up(&model.line, who);
    settle_model();
}

static void leave(member *who, bool cancelled PAWL_UNUSED)
{
    step_out(who->expected.stage == SERVED ? &model.holders : &model.line, who);
    settle_model();
}

static void meddle(void)
{
    pawl_rwlock_hold hold = {0};
    const uint32_t request = pawl_test_choose(2);
    const bool taken = request == WRITE ? pawl_rwlock_try_write(&subject, &hold)
                                        : pawl_rwlock_try_read(&subject, &hold);
    PAWL_ASSERT(taken == (!model.line.count && model_admits(request)));
    if (taken) {
        pawl_rwlock_unlock(&subject, &hold);
    }
}

/* The earliest holder inherits, and no other. */
static void check(void)
{
    const member *head = member_at(&model.line, 0);
    for (size_t place = 0; place < model.holders.count; place++) {
        const member *holder = member_at(&model.holders, place);
        const bool inherits = place == 0 && head && head->priority > holder->priority;
        PAWL_ASSERT(holder->handle.task->waiter.priority == (inherits ? head : holder)->priority);
    }
}

int main(void)
{
    run_crowd();
}
