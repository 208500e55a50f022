/* A subscriber receives every message once and in order, or is told that it was overwritten; and
   one that has gone holds nobody up. Guards against woken-slot-stolen, cancelled-grant-not-passed,
   cancelled-head-blocks-queue, single-waker-livelock and timeout-after-acquire.
   A handler joins in every case. */
#include "ledger.h"

enum { CASES = 22 };
enum {
    HANDLER_PUBLISHES,
    HANDLER_OVERWRITES,
    HANDLER_SUBSCRIBES,
    TASKS_TRY,
    TASK_OVERWRITES,
    URGENT_LISTENERS,
    URGENT_PUBLISHER,
    PUBLISH_TIMES_OUT,
    RECEIVE_TIMES_OUT,
    PUBLISHER_ABORTED,
    LISTENER_ABORTED,
    KINDS
};

#define KIND (CASE % KINDS)

enum { CAPACITY = 1 + CASE / KINDS, VALUES = CAPACITY + 1, FROM_HANDLER = 6, LAST = 7 };
enum { OVERWRITES = KIND == HANDLER_OVERWRITES || KIND == TASK_OVERWRITES };

static PAWL_PUBSUB(uint8_t, CAPACITY) topic;
static ledger published;

typedef struct {
    pawl_subscriber subscriber;
    ledger received;
    unsigned lost;
    uint8_t value, latest;
} reader;

/* The first stays to the end. The visitor subscribes while messages flow, and soon leaves. */
static reader faithful, visitor;

static void account(reader *own)
{
    enter(&own->received, own->value);
    own->lost += (unsigned)pawl_subscriber_lag(&own->subscriber);
    if (own->value != FROM_HANDLER) {
        PAWL_ASSERT(own->value > own->latest);
        own->latest = own->value;
    }
}

PAWL_TASK(publisher, {
    uint8_t value;
    PAWL_BRANCHES(2) limit;
})
{
    for (self->value = 1; self->value <= VALUES; self->value++) {
        if (KIND == TASK_OVERWRITES) {
            pawl_pubsub_overwrite(&topic, self->value);
        } else if (KIND != TASKS_TRY || !pawl_pubsub_try_publish(&topic, self->value)) {
            AWAIT_OR_RETURN(KIND == PUBLISH_TIMES_OUT && self->value == VALUES,
                            pawl_pubsub_publish(&topic, self->value));
        }
        enter(&published, self->value);
    }
}
PAWL_END

PAWL_TASK(listener, {})
{
    while (faithful.latest != LAST) {
        if (KIND != TASKS_TRY ||
            !pawl_pubsub_try_receive(&topic, &faithful.subscriber, &faithful.value)) {
            PAWL_AWAIT(pawl_pubsub_receive(&topic, &faithful.subscriber, &faithful.value));
        }
        account(&faithful);
    }
}
PAWL_END

PAWL_TASK(visit, { PAWL_BRANCHES(2) limit; })
{
    pawl_pubsub_subscribe(&topic, &visitor.subscriber);
    AWAIT_OR_RETURN(KIND == RECEIVE_TIMES_OUT,
                    pawl_pubsub_receive(&topic, &visitor.subscriber, &visitor.value));
    account(&visitor);
    PAWL_AWAIT(pawl_yield());
}
PAWL_END

static pawl_handle other;

PAWL_TASK(closer, {})
{
    PAWL_AWAIT(pawl_join(KIND == PUBLISHER_ABORTED ? &victim : &other));
    pawl_irq_disable(DEVICE_LINE);
    enter(&published, LAST);
    PAWL_AWAIT(pawl_pubsub_publish(&topic, LAST));
}
PAWL_END

/* A whole subscription, in the middle of whatever the tasks are doing. */
static void drop_in(void)
{
    static pawl_subscriber passer_by;
    pawl_pubsub_subscribe_detached(&topic, &passer_by);
    PAWL_ASSERT(!pawl_pubsub_try_receive(&topic, &passer_by, NULL));
    if (pawl_pubsub_try_publish(&topic, FROM_HANDLER)) {
        enter(&published, FROM_HANDLER);
        uint8_t value;
        PAWL_ASSERT(pawl_pubsub_try_receive(&topic, &passer_by, &value) && value == FROM_HANDLER);
    }
    pawl_pubsub_unsubscribe(&topic, &passer_by);
}

static void handler(void)
{
    if (KIND == HANDLER_SUBSCRIBES) {
        drop_in();
    } else if (OVERWRITES) {
        pawl_pubsub_overwrite(&topic, FROM_HANDLER);
        enter(&published, FROM_HANDLER);
    } else if (pawl_pubsub_try_publish(&topic, FROM_HANDLER)) {
        enter(&published, FROM_HANDLER);
    }
}

int main(void)
{
    start_urgent_executor();
    pawl_pubsub_subscribe_detached(&topic, &faithful.subscriber);
    if (KIND == URGENT_LISTENERS) {
        pawl_spawn_on(urgent, listener, 1);
        pawl_spawn_on(urgent, visit, 1);
    } else {
        pawl_spawn(listener, 0);
        pawl_spawn_into(KIND == PUBLISHER_ABORTED ? &other : &victim, visit, 2);
    }
    other.executor = KIND == URGENT_PUBLISHER ? &urgent : NULL;
    pawl_spawn_into(KIND == PUBLISHER_ABORTED ? &victim : &other, publisher, 1);
    pawl_spawn(closer, 1);
    if (KIND >= PUBLISHER_ABORTED) {
        abort_at_any_moment();
    }
    interrupt_at_any_moment(handler, 1);
    pawl_run();
    PAWL_ASSERT(!((faithful.received | visitor.received) & ~published));
    PAWL_ASSERT(faithful.lost == (unsigned)__builtin_popcount(published & ~faithful.received));
    PAWL_ASSERT(OVERWRITES || !(faithful.lost || visitor.lost));
    PAWL_ASSERT(topic.channel.count == 0 && topic.channel.subscribers == 1);
}
