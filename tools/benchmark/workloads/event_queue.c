/* Two tasks pass one event back and forth over two queues, and the second adds one to it. An
   operation is a round trip. */
#include <pawl/pawl.h>

typedef struct {
    pawl_event_link link;
    uint32_t count;
} event;

static PAWL_EVENT_QUEUE(event) there, back;
static event ball;

PAWL_TASK(ping, { event *ball; })
{
    while (self->ball->count < OPERATIONS) {
        pawl_event_queue_post(&there, self->ball);
        PAWL_AWAIT(pawl_event_queue_receive(&back, &self->ball));
    }
}
PAWL_END

PAWL_TASK(pong, { event *ball; })
{
    do {
        PAWL_AWAIT(pawl_event_queue_receive(&there, &self->ball));
        self->ball->count++;
        pawl_event_queue_post(&back, self->ball);
    } while (self->ball->count < OPERATIONS);
}
PAWL_END

int main(void)
{
    pawl_spawn(ping, 1, .ball = &ball);
    pawl_spawn(pong, 1);
    pawl_run();
    return ball.count != OPERATIONS;
}
