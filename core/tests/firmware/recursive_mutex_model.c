/* Tasks that lock a recursive mutex to a random depth, time out and are aborted, hold it in turn as
   in a model. */
#include "crowd.h"

enum { MAX_DEPTH = 3 };

static pawl_recursive_mutex subject;

static struct {
    member *holder;
    model_queue line;
} model;

PAWL_TASK_POOL(user, MODEL_SIZE, {
    member *who;
    uint32_t depth;
    pawl_recursive_hold holds[MAX_DEPTH];
})
{
    for (; self->depth < self->who->request; self->depth++) {
        AWAIT_OR_GIVE_UP(self->who, pawl_recursive_mutex_lock(&subject, &self->holds[self->depth]));
    }
    PAWL_AWAIT(stay_with(self->who, self->depth));
    while (self->depth) {
        pawl_recursive_mutex_unlock(&subject, &self->holds[--self->depth]);
    }
}
PAWL_END

static void settle_model(void)
{
    if (!model.holder && model.line.count) {
        model.holder = member_at(&model.line, 0);
        expect_served(&model.line, model.holder, model.holder->request);
    }
}

static void arrive(member *who)
{
    who->request = 1 + pawl_test_choose(MAX_DEPTH);
    pawl_spawn_into(&who->handle, user, who->priority, .who = who);
    line_up(&model.line, who);
    settle_model();
}

static void leave(member *who, bool cancelled PAWL_UNUSED)
{
    if (!step_out(&model.line, who)) {
        model.holder = NULL;
    }
    settle_model();
}

static void meddle(void)
{
    pawl_recursive_hold hold = {0};
    PAWL_ASSERT(pawl_recursive_mutex_try_lock(&subject, &hold) == !model.holder);
    if (!model.holder) {
        pawl_recursive_mutex_unlock(&subject, &hold);
    }
}

static void check(void)
{
    PAWL_ASSERT(subject.inner_holds == (model.holder ? model.holder->request - 1 : 0));
}

int main(void)
{
    run_crowd();
}
