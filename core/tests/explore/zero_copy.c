/* A slot has one borrower at a time, what is sent is received once and in order, and in the end
   every slot is free. Guards against woken-slot-stolen, cancelled-grant-not-passed and
   timeout-after-acquire.
   A handler joins in every case. */
#include "ledger.h"

enum { CASES = 14 };
enum {
    HANDLER_ALONE,
    SENDER_TRIES,
    URGENT_RECEIVER,
    RESERVE_TIMES_OUT,
    RECEIVE_TIMES_OUT,
    SENDER_ABORTED,
    RECEIVER_ABORTED,
    KINDS
};

#define KIND (CASE % KINDS)

enum { CAPACITY = 1 + CASE / KINDS, VALUES = CAPACITY + 1, FROM_HANDLER = 6, LAST = 7 };

static PAWL_ZERO_COPY(uint8_t, CAPACITY) channel;
static ledger sent, received;

static void send(uint8_t *slot)
{
    enter(&sent, *slot);
    pawl_zero_copy_send(&channel, slot);
}

/* Both hold their slots across an await, where they can be aborted. */
PAWL_TASK(sender, {
    uint8_t value, *slot;
    PAWL_BRANCHES(2) limit;
})
{
    for (self->value = 1; self->value <= VALUES; self->value++) {
        self->slot = KIND == SENDER_TRIES ? pawl_zero_copy_try_reserve(&channel) : NULL;
        if (!self->slot) {
            AWAIT_OR_RETURN(KIND == RESERVE_TIMES_OUT && self->value == VALUES,
                            pawl_zero_copy_reserve(&channel, &self->slot));
        }
        *self->slot = self->value;
        PAWL_AWAIT(pawl_yield());
        PAWL_ASSERT(*self->slot == self->value);
        send(self->slot);
    }
}
PAWL_END

PAWL_TASK_POOL(receiver, 2, {
    uint8_t value, latest, *slot;
    bool is_rival;
    PAWL_BRANCHES(2) limit;
})
{
    do {
        AWAIT_OR_RETURN(KIND == RECEIVE_TIMES_OUT && self->is_rival,
                        pawl_zero_copy_receive(&channel, &self->slot));
        self->value = *self->slot;
        enter(&received, self->value);
        if (self->value != FROM_HANDLER) {
            PAWL_ASSERT(self->value > self->latest);
            self->latest = self->value;
        }
        PAWL_AWAIT(pawl_yield());
        PAWL_ASSERT(*self->slot == self->value);
        pawl_zero_copy_release(&channel, self->slot);
    } while (self->value != LAST && !self->is_rival);
}
PAWL_END

static pawl_handle sending;

PAWL_TASK(closer, { uint8_t *slot; })
{
    PAWL_AWAIT(pawl_join(&sending));
    PAWL_AWAIT(pawl_join(&victim));
    pawl_irq_disable(DEVICE_LINE);
    PAWL_AWAIT(pawl_zero_copy_reserve(&channel, &self->slot));
    *self->slot = LAST;
    send(self->slot);
}
PAWL_END

static void handler(void)
{
    uint8_t *slot = pawl_zero_copy_try_receive(&channel);
    if (slot) {
        enter(&received, *slot);
        pawl_zero_copy_release(&channel, slot);
    }
    slot = pawl_zero_copy_try_reserve(&channel);
    if (slot) {
        *slot = FROM_HANDLER;
        send(slot);
    }
}

int main(void)
{
    start_urgent_executor();
    if (KIND == RECEIVER_ABORTED || KIND == RECEIVE_TIMES_OUT) {
        pawl_spawn_into(&victim, receiver, 1, .is_rival = true);
    }
    pawl_spawn_into(KIND == SENDER_ABORTED ? &victim : &sending, sender, 1);
    if (KIND == URGENT_RECEIVER) {
        pawl_spawn_on(urgent, receiver, 1);
    } else {
        pawl_spawn(receiver, 0);
    }
    pawl_spawn(closer, 1);
    if (KIND == SENDER_ABORTED || KIND == RECEIVER_ABORTED) {
        abort_at_any_moment();
    }
    interrupt_at_any_moment(handler, 1);
    pawl_run();
    PAWL_ASSERT(received == sent);
    for (unsigned i = 0; i < CAPACITY; i++) {
        PAWL_ASSERT(pawl_zero_copy_try_reserve(&channel));
    }
    PAWL_ASSERT(!pawl_zero_copy_try_reserve(&channel));
}
