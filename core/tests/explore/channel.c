/* Every value that a send accepted is received once and in order.
   Guards against woken-slot-stolen, cancelled-grant-not-passed and ring-counter-wrap. */
#include "world.h"

enum { CASES = 18 };
enum {
    HANDLER_SENDS,
    HANDLER_RECEIVES,
    URGENT_RECEIVER,
    TIMEOUTS,
    SENDER_ABORTED,
    RECEIVER_ABORTED,
    CLOSED_BY_HANDLER,
    HANDLERS_ON_BOTH_SIDES,
    TASK_TRIES,
    KINDS
};

#define KIND (CASE % KINDS)

/* The cases run with no slots, and again with a ring that wraps. */
static PAWL_CHANNEL(uint8_t, CASE < CASES / 2 ? 0 : 2) channel;

enum { VALUES = 3, FROM_HANDLER = 7 };

/* A bit for each value. */
static volatile unsigned sent, received;

static void add(volatile unsigned *set, uint8_t value)
{
    const uint32_t state = pawl_critical_enter();
    PAWL_ASSERT(!(*set >> value & 1U));
    *set |= 1U << value;
    pawl_critical_exit(state);
}

PAWL_TASK(sender, {
    uint8_t value;
    PAWL_BRANCHES(2) limit;
})
{
    for (self->value = 1; self->value <= VALUES; self->value++) {
        if (KIND == TASK_TRIES && pawl_channel_try_send(&channel, self->value)) {
            add(&sent, self->value);
            continue;
        }
        if (KIND == TIMEOUTS && self->value == VALUES) {
            PAWL_AWAIT(
                pawl_within(&self->limit, pawl_us(5), pawl_channel_send(&channel, self->value)));
            if (pawl_timed_out(&self->limit)) {
                break;
            }
        } else {
            PAWL_AWAIT(pawl_channel_send_or_closed(&channel, self->value));
        }
        if (pawl_outcome() != PAWL_CLOSED) {
            add(&sent, self->value);
        }
    }
}
PAWL_END

PAWL_TASK_POOL(receiver, 2, { uint8_t value, last; })
{
    for (;;) {
        if (KIND != TASK_TRIES || !pawl_channel_try_receive(&channel, &self->value)) {
            PAWL_AWAIT(pawl_channel_receive_or_closed(&channel, &self->value));
            if (pawl_outcome() == PAWL_CLOSED) {
                return;
            }
        }
        add(&received, self->value);
        if (self->value != FROM_HANDLER) {
            PAWL_ASSERT(self->value > self->last);
            self->last = self->value;
        }
    }
}
PAWL_END

static pawl_handle sending;

PAWL_TASK(closer, {})
{
    PAWL_AWAIT(pawl_join(KIND == SENDER_ABORTED ? &victim : &sending));
    pawl_channel_close(&channel);
}
PAWL_END

static void send_one(void)
{
    if (pawl_channel_try_send(&channel, FROM_HANDLER)) {
        add(&sent, FROM_HANDLER);
    }
}

static void receive_one(void)
{
    uint8_t value;
    if (pawl_channel_try_receive(&channel, &value)) {
        add(&received, value);
    }
}

static void handler(void)
{
    if (KIND == CLOSED_BY_HANDLER) {
        pawl_channel_close(&channel);
        return;
    }
    if (KIND != HANDLER_SENDS) {
        receive_one();
    }
    if (KIND != HANDLER_RECEIVES) {
        send_one();
    }
}

int main(void)
{
    start_urgent_executor();
    pawl_spawn_into(KIND == SENDER_ABORTED ? &victim : &sending, sender, 1);
    if (KIND == RECEIVER_ABORTED) {
        pawl_spawn_into(&victim, receiver, 1);
    }
    if (KIND == URGENT_RECEIVER) {
        pawl_spawn_on(urgent, receiver, 1);
    } else {
        pawl_spawn(receiver, 0);
    }
    pawl_spawn(closer, 1);
    if (KIND == SENDER_ABORTED || KIND == RECEIVER_ABORTED) {
        abort_at_any_moment();
    } else if (KIND != TIMEOUTS) {
        interrupt_at_any_moment(handler, 1);
    }
    pawl_run();
    pawl_critical_enter();
    PAWL_ASSERT(received == sent);
}
