/* Initialisers that finish, abandon or are aborted, and waiters that time out or are aborted, do to
   a once what they do to a model. */
#include "crowd.h"

enum { ABANDON, FINISH };

static pawl_once subject;

static struct {
    bool is_done;
    member *initialiser;
    model_queue line;
} model;

PAWL_TASK_POOL(user, MODEL_SIZE, { member *who; })
{
    AWAIT_OR_GIVE_UP(self->who, pawl_once_begin(&subject));
    PAWL_AWAIT(stay_with(self->who, pawl_outcome()));
    if (self->who->actual.got == PAWL_ONCE_DONE) {
        return;
    }
    if (self->who->request == FINISH) {
        pawl_once_finish(&subject);
    } else {
        pawl_once_abandon(&subject);
    }
}
PAWL_END

static void settle_model(void)
{
    for (member *head; !model.initialiser && (head = member_at(&model.line, 0));) {
        model.initialiser = model.is_done ? NULL : head;
        expect_served(&model.line, head, model.is_done ? PAWL_ONCE_DONE : PAWL_ONCE_INITIALISE);
    }
}

static void arrive(member *who)
{
    who->request = pawl_test_choose(2);
    pawl_spawn_into(&who->handle, user, who->priority, .who = who);
    line_up(&model.line, who);
    settle_model();
}

static void leave(member *who, bool cancelled)
{
    if (who == model.initialiser) {
        model.initialiser = NULL;
        model.is_done = !cancelled && who->request == FINISH;
    }
    step_out(&model.line, who);
    settle_model();
}

static void meddle(void)
{
    const bool is_open = !model.is_done && !model.initialiser;
    PAWL_ASSERT(pawl_once_try_begin(&subject) == is_open);
    if (is_open) {
        pawl_once_abandon(&subject);
    }
    if (model.is_done) { /* Start afresh, or the rest of the run would test little. */
        subject = (pawl_once){0};
        model.is_done = false;
    }
}

static void check(void)
{
    PAWL_ASSERT(pawl_once_is_done(&subject) == model.is_done);
}

int main(void)
{
    run_crowd();
}
