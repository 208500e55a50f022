/* Every value that a send accepted is received once, and equals in order.
   Guards against woken-slot-stolen, cancelled-grant-not-passed and timeout-after-acquire.
   A handler joins in every case. */
#include "ledger.h"

enum { CASES = 7 };
enum {
    HANDLER_ALONE,
    MAIN_TRIES,
    URGENT_RECEIVER,
    SEND_TIMES_OUT,
    RECEIVE_TIMES_OUT,
    SENDER_ABORTED,
    RECEIVER_ABORTED,
};

enum { VALUES = 3, FROM_HANDLER = 6, LAST = 7 };

static PAWL_PRIORITY_CHANNEL(uint8_t, 2) channel;
static ledger sent, received;

static unsigned priority_of(uint8_t value)
{
    return value == LAST ? 0 : 2 - value % 2U;
}

static void try_send(uint8_t value)
{
    if (pawl_priority_channel_try_send(&channel, value, priority_of(value))) {
        enter(&sent, value);
    }
}

static void try_receive(void)
{
    uint8_t value;
    if (pawl_priority_channel_try_receive(&channel, &value)) {
        enter(&received, value);
    }
}

PAWL_TASK(sender, {
    uint8_t value;
    PAWL_BRANCHES(2) limit;
})
{
    for (self->value = 1; self->value <= VALUES; self->value++) {
        AWAIT_OR_RETURN(
            CASE == SEND_TIMES_OUT && self->value == VALUES,
            pawl_priority_channel_send(&channel, self->value, priority_of(self->value)));
        enter(&sent, self->value);
    }
}
PAWL_END

PAWL_TASK_POOL(receiver, 2, {
    uint8_t value, latest[3];
    bool is_timed;
    PAWL_BRANCHES(2) limit;
})
{
    while (self->value != LAST) {
        AWAIT_OR_RETURN(self->is_timed, pawl_priority_channel_receive(&channel, &self->value));
        PAWL_ASSERT(pawl_outcome() == priority_of(self->value));
        if (self->value <= VALUES) {
            PAWL_ASSERT(self->value > self->latest[pawl_outcome()]);
            self->latest[pawl_outcome()] = self->value;
        }
        if (self->value != LAST) {
            enter(&received, self->value);
        }
        if (self->is_timed) {
            return;
        }
    }
}
PAWL_END

static pawl_handle sending;

/* The least urgent value, so it is received after all the others. */
PAWL_TASK(closer, {})
{
    PAWL_AWAIT(pawl_join(CASE == SENDER_ABORTED ? &victim : &sending));
    if (CASE == RECEIVER_ABORTED) {
        PAWL_AWAIT(pawl_join(&victim));
    }
    pawl_irq_disable(DEVICE_LINE);
    PAWL_AWAIT(pawl_priority_channel_send(&channel, LAST, 0));
}
PAWL_END

static void handler(void)
{
    try_receive();
    try_send(FROM_HANDLER);
}

static void try_under_interruption(void)
{
    interrupt_at_any_moment(handler, 1);
    try_send(1);
    try_send(2);
    try_receive();
    pawl_irq_disable(DEVICE_LINE);
    try_receive();
    try_receive();
    PAWL_ASSERT(received == sent);
}

int main(void)
{
    start_urgent_executor();
    if (CASE == MAIN_TRIES) {
        try_under_interruption();
        return 0;
    }
    if (CASE == RECEIVER_ABORTED) {
        pawl_spawn_into(&victim, receiver, 1);
    } else if (CASE == RECEIVE_TIMES_OUT) {
        pawl_spawn(receiver, 2, .is_timed = true);
    }
    pawl_spawn_into(CASE == SENDER_ABORTED ? &victim : &sending, sender, 1);
    if (CASE == URGENT_RECEIVER) {
        pawl_spawn_on(urgent, receiver, 1);
    } else {
        pawl_spawn(receiver, 0);
    }
    pawl_spawn(closer, 1);
    if (CASE == SENDER_ABORTED || CASE == RECEIVER_ABORTED) {
        abort_at_any_moment();
    }
    interrupt_at_any_moment(handler, 1);
    pawl_run();
    PAWL_ASSERT(received == sent);
}
