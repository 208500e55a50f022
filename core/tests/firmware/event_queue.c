/* An event queue delivers the sender's own nodes, which may be posted again once received. */
#include "support.h"

typedef struct {
    pawl_event_link link;
    char mark;
} event;

static PAWL_EVENT_QUEUE(event) urgent, routine;
static event tick = {.mark = 't'};
static pawl_handle sender_handle;

static void post_tick(void)
{
    note(pawl_event_queue_try_post(&urgent, &tick) ? '+' : '=');
}

static void withdraw(void *request)
{
    note(pawl_event_queue_withdraw(&routine, (event *)request) ? 'w' : '?');
}

PAWL_TASK(sender, {
    event request;
    pawl_cleanup take_back;
})
{
    pawl_event_queue_post(&routine, &self->request);
    pawl_defer(&self->take_back, withdraw, &self->request);
    PAWL_AWAIT(pawl_sleep(pawl_ms(100)));
}
PAWL_END

PAWL_TASK(dispatcher, {
    event *received;
    PAWL_BRANCHES(2) either;
})
{
    /* A select over two queues prefers the first, and leaves the other's event queued. */
    pawl_spawn_into(&sender_handle, sender, 1, .request.mark = 'r');
    pawl_irq_pend(0);
    PAWL_AWAIT(pawl_yield());
    post_tick();
    PAWL_AWAIT(pawl_select(&self->either, pawl_event_queue_receive(&urgent, &self->received),
                           pawl_event_queue_receive(&routine, &self->received)));
    PAWL_ASSERT(self->received == &tick && noted("+="));

    /* reasons-zeroed-after-callback: a post while the event is handled delivers it again. */
    post_tick();
    PAWL_ASSERT(!pawl_event_queue_withdraw(&routine, &tick));
    PAWL_AWAIT(pawl_event_queue_receive(&urgent, NULL));
    PAWL_ASSERT(noted("+") && !pawl_event_queue_try_receive(&urgent, NULL));

    /* A sender that is aborted takes its event back. */
    pawl_abort(&sender_handle);
    PAWL_AWAIT(pawl_join(&sender_handle));
    PAWL_ASSERT(noted("w") && !pawl_event_queue_try_receive(&routine, &self->received));
}
PAWL_END

int main(void)
{
    start_line(0, post_tick, 1);
    pawl_spawn(dispatcher, 0);
    pawl_run();
}
