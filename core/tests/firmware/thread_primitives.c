/* A thread blocks on each primitive that passes something, with and without a timeout. What it
   waits for comes from a task, from a handler and from another thread. */
#include "blocking.h"

enum { VALUE = 42 };

typedef struct {
    pawl_event_link link;
} event;

static PAWL_CHANNEL(int, 0) rendezvous;
static PAWL_PRIORITY_CHANNEL(int, 1) ranked;
static PAWL_SIGNAL(int) latest;
static PAWL_WATCH(int) watched;
static PAWL_PUBSUB(int, 1) topic;
static PAWL_PIPE(2) bytes;
static PAWL_SERVICE(int, int) doubler;
static PAWL_EVENT_QUEUE(event) events;
static PAWL_ZERO_COPY(int, 1) slots;
static pawl_semaphore permits;
static pawl_flags flags;
static pawl_waker waker;
static pawl_observer observer;
static pawl_subscriber subscriber;
static event the_event;
static volatile bool is_woken;

static bool receive(void)
{
    int value = 0;
    return WAIT(pawl_channel_receive(&rendezvous, &value)) && value == VALUE;
}

static bool help_receive(void)
{
    return pawl_channel_try_send(&rendezvous, VALUE);
}

static bool send(void)
{
    return WAIT(pawl_channel_send(&rendezvous, VALUE));
}

static bool help_send(void)
{
    int value;
    return pawl_channel_try_receive(&rendezvous, &value) && value == VALUE;
}

static bool receive_ranked(void)
{
    int value = 0;
    return WAIT(pawl_priority_channel_receive(&ranked, &value)) && value == VALUE;
}

static bool help_receive_ranked(void)
{
    return pawl_priority_channel_try_send(&ranked, VALUE, 1);
}

static bool take_latest(void)
{
    int value = 0;
    return WAIT(pawl_signal_wait(&latest, &value)) && value == VALUE;
}

static bool help_take_latest(void)
{
    pawl_signal_set(&latest, VALUE);
    return true;
}

static bool observe(void)
{
    int value = 0;
    return WAIT(pawl_watch_changed(&watched, &observer, &value)) && value == VALUE;
}

static bool help_observe(void)
{
    pawl_watch_set(&watched, VALUE);
    return true;
}

static bool read_topic(void)
{
    int value = 0;
    return WAIT(pawl_pubsub_receive(&topic, &subscriber, &value)) && value == VALUE;
}

static bool help_read_topic(void)
{
    return pawl_pubsub_try_publish(&topic, VALUE);
}

static bool publish(void)
{
    pawl_pubsub_overwrite(&topic, 0);
    int value = 0;
    return WAIT(pawl_pubsub_publish(&topic, VALUE)) &&
           pawl_pubsub_try_receive(&topic, &subscriber, &value) && value == VALUE;
}

static bool help_publish(void)
{
    return pawl_pubsub_try_receive(&topic, &subscriber, NULL);
}

static bool read_bytes(void)
{
    pawl_pipe_transfer_frame frame;
    char text[3] = "";
    return WAIT(pawl_pipe_read_all(&bytes, &frame, text, 2)) && !strcmp(text, "ab");
}

static bool help_read_bytes(void)
{
    return pawl_pipe_try_write(&bytes, "a", 1) && pawl_pipe_try_write(&bytes, "b", 1);
}

static bool write_bytes(void)
{
    char text[3] = "";
    const size_t added = pawl_pipe_try_write(&bytes, "ab", 2); /* It is full after a timeout. */
    return added != 1 && WAIT(pawl_pipe_write(&bytes, "c", 1)) &&
           pawl_pipe_try_read(&bytes, text, 2) == 2 && !strcmp(text, "bc");
}

static bool help_write_bytes(void)
{
    char first = 0;
    return pawl_pipe_try_read(&bytes, &first, 1) && first == 'a';
}

static bool ask(void)
{
    pawl_request request = {0};
    const int question = VALUE;
    int answer = 0;
    return WAIT(pawl_service_request(&doubler, &request, &question, &answer)) &&
           answer == 2 * VALUE;
}

static bool help_ask(void)
{
    static pawl_ticket ticket;
    static int question;
    return pawl_service_try_accept(&doubler, &ticket, &question) &&
           pawl_service_reply(&doubler, &ticket, 2 * question);
}

static bool answer(void)
{
    pawl_ticket ticket = {0};
    int question = 0;
    return WAIT(pawl_service_accept(&doubler, &ticket, &question)) &&
           pawl_service_reply(&doubler, &ticket, 2 * question);
}

PAWL_TASK(client, {
    pawl_request request;
    int question, answer;
})
{
    PAWL_AWAIT(pawl_service_request(&doubler, &self->request, &self->question, &self->answer));
    PAWL_ASSERT(pawl_outcome() == PAWL_ANSWERED && self->answer == 2 * VALUE);
}
PAWL_END

static bool help_answer(void)
{
    return pawl_try_spawn(client, 1, .question = VALUE);
}

static bool take_event(void)
{
    event *taken = NULL;
    return WAIT(pawl_event_queue_receive(&events, &taken)) && taken == &the_event;
}

static bool help_take_event(void)
{
    return pawl_event_queue_try_post(&events, &the_event);
}

static bool borrow(void)
{
    int *slot = NULL;
    if (!WAIT(pawl_zero_copy_receive(&slots, &slot)) || !slot) {
        return false;
    }
    const int value = *slot;
    pawl_zero_copy_release(&slots, slot);
    return value == VALUE;
}

static bool help_borrow(void)
{
    int *slot = pawl_zero_copy_try_reserve(&slots);
    *slot = VALUE;
    pawl_zero_copy_send(&slots, slot);
    return true;
}

static bool acquire(void)
{
    return WAIT(pawl_semaphore_acquire(&permits, 2)) && !permits.permits;
}

static bool help_acquire(void)
{
    pawl_semaphore_release(&permits, 2);
    return true;
}

static bool take_flags(void)
{
    pawl_flags_result result = {0};
    return WAIT(pawl_flags_wait_all(&flags, 5, &result)) && result.taken == 5;
}

static bool help_take_flags(void)
{
    pawl_flags_set(&flags, 1);
    pawl_flags_set(&flags, 4);
    return true;
}

static bool await_wake(void)
{
    is_woken = false;
    if (!limit_ms) {
        PAWL_BLOCK_UNTIL(&waker, is_woken);
    }
    return WAIT(pawl_waker_wait(&waker, is_woken));
}

static bool help_await_wake(void)
{
    is_woken = true;
    pawl_waker_wake(&waker);
    return true;
}

typedef struct {
    bool (*attempt)(void);
    bool (*help)(void);
} trial;

/* clang-format off */
#define TRIAL(name) {name, help_##name}
/* clang-format on */

static const trial trials[] = {
    TRIAL(receive),     TRIAL(send),       TRIAL(receive_ranked), TRIAL(take_latest),
    TRIAL(observe),     TRIAL(read_topic), TRIAL(publish),        TRIAL(read_bytes),
    TRIAL(write_bytes), TRIAL(ask),        TRIAL(answer),         TRIAL(take_event),
    TRIAL(borrow),      TRIAL(acquire),    TRIAL(take_flags),     TRIAL(await_wake),
};

static const trial *current;
static PAWL_THREAD(2048) blocker, colleague;

static void help(void)
{
    PAWL_ASSERT(current->help());
}

PAWL_TASK(helping_task, { bool uses_handler; })
{
    PAWL_AWAIT(pawl_sleep_until(help_time));
    if (self->uses_handler) {
        pawl_irq_pend(0);
    } else {
        help();
    }
}
PAWL_END

static void helping_thread(void *unused PAWL_UNUSED)
{
    PAWL_BLOCK(pawl_sleep_until(help_time));
    help();
}

static void block(void *with_timeout)
{
    expect_to_block(current->attempt, *(bool *)with_timeout);
}

typedef enum { TASK, HANDLER, THREAD, HELPERS } helper;

static void try_with(helper kind, bool with_timeout)
{
    help_time = in_ms(HELP_MS);
    pawl_thread_start(&blocker, block, &with_timeout, 2);
    if (kind == THREAD) {
        pawl_thread_start(&colleague, helping_thread, NULL, 1);
    } else {
        pawl_spawn(helping_task, 1, .uses_handler = kind == HANDLER);
    }
    pawl_run();
}

int main(void)
{
    start_line(0, help, 1);
    pawl_pubsub_subscribe_detached(&topic, &subscriber);
    for (current = trials; current < trials + COUNT_OF(trials); current++) {
        for (helper kind = TASK; kind < HELPERS; kind++) {
            try_with(kind, false);
            try_with(kind, true);
        }
    }
    return 0;
}
