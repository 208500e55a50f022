/* Random posts, withdrawals, receives, timeouts and aborts do to an event queue what they do to a
   model. */
#include "crowd.h"

typedef struct {
    pawl_event_link link;
} event;

static PAWL_EVENT_QUEUE(event) subject;
static event events[4];

static struct {
    model_queue events, line;
} model;

PAWL_TASK_POOL(receiver, MODEL_SIZE, {
    member *who;
    event *received;
})
{
    AWAIT_OR_GIVE_UP(self->who, pawl_event_queue_receive(&subject, &self->received));
    PAWL_AWAIT(stay_with(self->who, (uint32_t)(self->received - events)));
}
PAWL_END

static void settle_model(void)
{
    if (model.events.count && model.line.count) {
        expect_served(&model.line, member_at(&model.line, 0), model_pop(&model.events));
    }
}

static void arrive(member *who)
{
    pawl_spawn_into(&who->handle, receiver, who->priority, .who = who);
    line_up(&model.line, who);
    settle_model();
}

static void leave(member *who, bool cancelled PAWL_UNUSED)
{
    step_out(&model.line, who);
}

static void meddle(void)
{
    const uint32_t index = pawl_test_choose(COUNT_OF(events));
    model_queue without = model.events;
    const bool is_queued = remove_value(&without, index);
    const unsigned choice = pawl_test_choose(8);
    if (choice < 2) {
        PAWL_ASSERT(pawl_event_queue_withdraw(&subject, &events[index]) == is_queued);
        model.events = without;
    } else if (choice == 2) {
        event *received = NULL;
        PAWL_ASSERT(pawl_event_queue_try_receive(&subject, &received) == (model.events.count > 0));
        PAWL_ASSERT(received == (model.events.count ? &events[model_pop(&model.events)] : NULL));
    } else {
        PAWL_ASSERT(pawl_event_queue_try_post(&subject, &events[index]) == !is_queued);
        if (!is_queued) {
            model_push(&model.events, 0, index);
            settle_model();
        }
    }
}

static void check(void)
{
    const pawl_list_node *node = subject.queue.events.first;
    for (size_t place = 0; place < model.events.count; place++, node = node->next) {
        PAWL_ASSERT(node == &events[model.events.entries[place].value].link.node);
    }
    PAWL_ASSERT(!node);
}

int main(void)
{
    run_crowd();
}
