/* Random waits, notifications, timeouts and aborts do to a condition and its mutex what they do to
   a model. A member that is served holds the mutex, so notified ones often have to wait for it. */
#include "crowd.h"

/* A member's request is why it wants the mutex. */
enum { TO_BEGIN, NOTIFIED_ALONE, NOTIFIED_WITH_ALL };

static pawl_mutex lock;
static pawl_condition subject;

static struct {
    member *holder;
    model_queue for_mutex, for_notice;
} model;

PAWL_TASK_POOL(user, MODEL_SIZE, {
    member *who;
    pawl_condition_frame wait;
})
{
    AWAIT_OR_GIVE_UP(self->who, pawl_mutex_lock(&lock));
    AWAIT_OR_GIVE_UP(self->who, pawl_condition_wait(&self->wait, &subject, &lock));
    PAWL_AWAIT(stay_with(self->who, 0));
    pawl_mutex_unlock(&lock);
}
PAWL_END

static void settle_model(void)
{
    while (!model.holder && model.for_mutex.count) {
        member *next = &crowd[model_pop(&model.for_mutex)];
        if (next->request == TO_BEGIN) {
            line_up(&model.for_notice, next);
        } else {
            model.holder = next;
            next->expected.stage = SERVED;
        }
    }
}

static void notify_in_model(uint32_t how)
{
    if (model.for_notice.count) {
        member *next = &crowd[model_pop(&model.for_notice)];
        next->request = how;
        line_up(&model.for_mutex, next);
    }
}

static void arrive(member *who)
{
    who->request = TO_BEGIN;
    pawl_spawn_into(&who->handle, user, who->priority, .who = who);
    line_up(&model.for_mutex, who);
    settle_model();
}

static void leave(member *who, bool cancelled PAWL_UNUSED)
{
    if (who == model.holder) {
        model.holder = NULL;
    } else if (step_out(&model.for_mutex, who) && who->request == NOTIFIED_ALONE) {
        notify_in_model(NOTIFIED_ALONE);
    }
    step_out(&model.for_notice, who);
    settle_model();
}

static void meddle(void)
{
    const unsigned choice = pawl_test_choose(8);
    if (choice < 2) {
        pawl_condition_notify_one(&subject);
        notify_in_model(NOTIFIED_ALONE);
    } else if (choice == 2) {
        pawl_condition_notify_all(&subject);
        while (model.for_notice.count) {
            notify_in_model(NOTIFIED_WITH_ALL);
        }
    }
    settle_model();
}

static void check(void)
{
    PAWL_ASSERT(lock.holder == (model.holder ? model.holder->handle.task : NULL));
}

int main(void)
{
    run_crowd();
}
