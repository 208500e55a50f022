/* Random acquires, releases, timeouts and aborts do to a semaphore what they do to a model. */
#include "crowd.h"

static pawl_semaphore subject;

static struct {
    uint32_t permits;
    model_queue line;
} model;

PAWL_TASK_POOL(taker, MODEL_SIZE, { member *who; })
{
    AWAIT_OR_GIVE_UP(self->who, pawl_semaphore_acquire(&subject, self->who->request));
    PAWL_AWAIT(stay_with(self->who, 0));
}
PAWL_END

static void settle_model(void)
{
    for (member *head; (head = member_at(&model.line, 0)) && head->request <= model.permits;) {
        model.permits -= head->request;
        expect_served(&model.line, head, 0);
    }
}

static void arrive(member *who)
{
    who->request = pawl_test_choose(3) ? pawl_test_choose(3) : 7;
    pawl_spawn_into(&who->handle, taker, who->priority, .who = who);
    line_up(&model.line, who);
    settle_model();
}

static void leave(member *who, bool cancelled PAWL_UNUSED)
{
    step_out(&model.line, who);
    settle_model();
}

static void meddle(void)
{
    const uint32_t count = pawl_test_choose(5);
    if (pawl_test_choose(2)) {
        pawl_semaphore_release(&subject, count);
        model.permits += count;
        settle_model();
    } else {
        const bool can = !model.line.count && count <= model.permits;
        PAWL_ASSERT(pawl_semaphore_try_acquire(&subject, count) == can);
        model.permits -= can ? count : 0;
    }
}

static void check(void)
{
    PAWL_ASSERT(subject.permits == model.permits);
}

int main(void)
{
    run_crowd();
}
