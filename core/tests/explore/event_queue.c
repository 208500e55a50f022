/* Each post ends in one delivery or one withdrawal, and a sender's events arrive in order. */
#include "world.h"

enum { CASES = 9 };
enum {
    HANDLER_POSTS, /* check-then-register */
    POSTS_COMPETE,
    POSTED_WHILE_HANDLED, /* reasons-zeroed-after-callback */
    URGENT_RECEIVER,
    HANDLER_WITHDRAWS,
    TAKERS_COMPETE,
    RECEIVER_ABORTED,   /* cancelled-grant-not-passed */
    RECEIVER_TIMES_OUT, /* timeout-after-acquire */
    ALL_AT_ONCE,
};

typedef struct {
    pawl_event_link link;
    unsigned posts, endings;
} event;

static PAWL_EVENT_QUEUE(event) queue;
static event first, second, stray;
static volatile unsigned reasons;

static void count(unsigned *counter)
{
    const uint32_t state = pawl_critical_enter();
    ++*counter;
    pawl_critical_exit(state);
}

static void post(event *each)
{
    if (pawl_event_queue_try_post(&queue, each)) {
        count(&each->posts);
    }
}

static void withdraw(event *each)
{
    if (pawl_event_queue_withdraw(&queue, each)) {
        count(&each->endings);
    }
}

static bool try_receive(void)
{
    event *received = NULL;
    if (pawl_event_queue_try_receive(&queue, &received)) {
        count(&received->endings);
    }
    return received != NULL;
}

/* Receives until it has had `last`. */
PAWL_TASK_POOL(receiver, 2, {
    event *last, *received;
    bool is_impatient;
    bool hands_back; /* So that the event is there for another, whether or not this one gets it. */
    PAWL_BRANCHES(2) limit;
})
{
    do {
        if (self->is_impatient) {
            PAWL_AWAIT(pawl_within(&self->limit, pawl_us(5),
                                   pawl_event_queue_receive(&queue, &self->received)));
            if (pawl_timed_out(&self->limit)) {
                return;
            }
        } else {
            PAWL_AWAIT(pawl_event_queue_receive(&queue, &self->received));
        }
        PAWL_ASSERT(self->received != &second || first.endings);
        count(&self->received->endings);
    } while (self->received != self->last || (CASE == POSTED_WHILE_HANDLED && reasons < 2));
    if (self->hands_back) {
        post(self->received);
    }
}
PAWL_END

PAWL_TASK(sender, { bool sends_two; })
{
    post(&first);
    if (self->sends_two) {
        post(&second);
    }
}
PAWL_END

static void handler(void)
{
    switch (CASE) {
    case POSTED_WHILE_HANDLED:
        reasons++;
        post(&first);
        break;
    case URGENT_RECEIVER:
        pawl_spawn_on(urgent, receiver, 1, .last = &second);
        break;
    case HANDLER_WITHDRAWS:
        withdraw(&first);
        break;
    case TAKERS_COMPETE:
        try_receive();
        break;
    default:
        post(&stray);
    }
}

static void set_up(void)
{
    switch (CASE) {
    case HANDLER_POSTS:
        pawl_spawn(receiver, 1, .last = &stray);
        break;
    case POSTED_WHILE_HANDLED:
        pawl_spawn(receiver, 1, .last = &first);
        break;
    case POSTS_COMPETE:
    case HANDLER_WITHDRAWS:
        pawl_spawn(receiver, pawl_test_choose(2) ? 2 : 0, .last = &second);
        pawl_spawn(sender, 1, .sends_two = true);
        break;
    case URGENT_RECEIVER:
        pawl_spawn(sender, 1, .sends_two = true);
        break;
    case TAKERS_COMPETE:
        post(&first);
        post(&second);
        post(&stray);
        break;
    default:
        pawl_spawn_into(&victim, receiver, 1, .last = &first, .hands_back = true,
                        .is_impatient = CASE == RECEIVER_TIMES_OUT);
        pawl_spawn(receiver, 1, .last = &first);
        pawl_spawn(sender, 0);
    }
    if (CASE <= TAKERS_COMPETE) {
        interrupt_at_any_moment(handler, CASE == POSTED_WHILE_HANDLED ? 2 : 1);
    } else if (CASE == RECEIVER_ABORTED) {
        abort_at_any_moment();
    }
    if (CASE == TAKERS_COMPETE) {
        withdraw(&first);
        try_receive();
    }
}

/* A handler, an urgent task, a timeout and an abort, each at any moment. */
static void set_up_all_at_once(void)
{
    victim.executor = pawl_test_choose(2) ? &urgent : NULL;
    pawl_spawn_into(&victim, receiver, 1, .last = &stray, .hands_back = true, .is_impatient = true);
    pawl_spawn(receiver, 1, .last = &stray);
    pawl_spawn(sender, 0);
    interrupt_at_any_moment(handler, 1);
    abort_at_any_moment();
}

int main(void)
{
    run_case(CASE == ALL_AT_ONCE ? set_up_all_at_once : set_up);
    while (try_receive()) {
    }
    PAWL_ASSERT(first.endings == first.posts && second.endings == second.posts);
    PAWL_ASSERT(stray.endings == stray.posts);
}
