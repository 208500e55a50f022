/* Publish and subscribe: every subscriber receives every message, once and in order.

       static PAWL_PUBSUB(key, 4) keys;

       PAWL_AWAIT(pawl_pubsub_publish(&keys, KEY_UP));

       pawl_pubsub_subscribe(&keys, &self->subscriber);
       for (;;) {
           PAWL_AWAIT(pawl_pubsub_receive(&keys, &self->subscriber, &self->key));

   Zero is a topic with no messages and no subscribers. It keeps a message until all who were
   subscribed when it was published have received it, and so keeps none while it has no subscriber.
   When it is full a publisher either waits for the slowest subscriber, by priority and then by
   arrival, or overwrites the oldest message; those who had not received that are told.

   Handlers may call all but the awaitables and pawl_pubsub_subscribe. A cancelled publish has
   published nothing, and a cancelled receive has taken nothing. */
#pragma once

#include <pawl/channel.h>
#include <pawl/cleanup.h>
#include <pawl/watch.h>

PAWL_BEGIN_DECLS

#define PAWL_PUBSUB(type, capacity)                                                                \
    struct {                                                                                       \
        PAWL_STATIC_ASSERT((capacity) >= 1 && (capacity) <= UINT16_MAX,                            \
                           "a topic holds from 1 to 65535 messages");                              \
        pawl_pubsub channel;                                                                       \
        uint16_t readers_left[capacity];                                                           \
        __typeof__(type) slots[capacity];                                                          \
    }

/* It belongs to its reader, and is for one wait at a time. Zero is not subscribed. */
typedef struct {
    pawl_observer observer;
    pawl_cleanup farewell;
    uint64_t lag;
} pawl_subscriber;

/* In a body: subscribes to the messages from now on, until this body is left or cancelled. */
#define pawl_pubsub_subscribe(topic, subscriber)                                                   \
    PAWL_SUBSCRIBE(topic, subscriber, pawl_self, pawl_label)

/* Anywhere: subscribes until pawl_pubsub_unsubscribe, whatever becomes of any task. */
#define pawl_pubsub_subscribe_detached(topic, subscriber)                                          \
    PAWL_SUBSCRIBE(topic, subscriber, NULL, NULL)

/* Ends a subscription, and gives up what it has not received. Unless it is detached, only its own
   task may. */
#define pawl_pubsub_unsubscribe(topic, subscriber)                                                 \
    pawl_pubsub_leave(PAWL_SUBSCRIPTION(topic, subscriber), PAWL_CALLER(#topic))

/* Awaitable: publishes a pointer or a value of up to 32 bits, waiting for room. pawl_outcome is
   then the number of subscribers that it is for. */
#define pawl_pubsub_publish(topic, value)                                                          \
    pawl_pubsub_publish_start(                                                                     \
        PAWL_WAITER, PAWL_TOPIC(topic),                                                            \
        PAWL_CARRIED_VALUE((topic)->slots[0], value,                                               \
                           "publish a message this large with pawl_pubsub_publish_from"))

/* Awaitable: likewise a message of any size, which must last until the await is over. */
#define pawl_pubsub_publish_from(topic, source)                                                    \
    pawl_pubsub_publish_start(PAWL_WAITER, PAWL_TOPIC(topic),                                      \
                              PAWL_CARRIED_SOURCE((topic)->slots[0], source))

/* Publishes a value of any size, or returns false if there is no room. */
#define pawl_pubsub_try_publish(topic, value) pawl_pubsub_put(PAWL_PUBLICATION(topic, value))

/* Publishes a value of any size, over the oldest message if there is no room. */
#define pawl_pubsub_overwrite(topic, value) pawl_pubsub_force(PAWL_PUBLICATION(topic, value))

/* Awaitable: takes the subscriber's next message into `destination`, or drops it if that is NULL.
   pawl_outcome is then its lag, up to 65535. */
#define pawl_pubsub_receive(topic, subscriber, destination)                                        \
    pawl_pubsub_receive_start(PAWL_WAITER, PAWL_SUBSCRIPTION(topic, subscriber),                   \
                              PAWL_ELEMENT_DESTINATION((topic)->slots[0], destination),            \
                              PAWL_CALLER(#topic))

/* Receives, or returns false if the subscriber has had every message. */
#define pawl_pubsub_try_receive(topic, subscriber, destination)                                    \
    pawl_pubsub_take(PAWL_SUBSCRIPTION(topic, subscriber),                                         \
                     PAWL_ELEMENT_DESTINATION((topic)->slots[0], destination),                     \
                     PAWL_CALLER(#topic))

/* How many messages it lost to overwriting, just before the one that it received last. */
static inline uint64_t pawl_subscriber_lag(const pawl_subscriber *subscriber)
{
    return subscriber->lag;
}

/* ---- The untyped topic behind the macros ---- */

typedef struct {
    pawl_waker receivers;
    pawl_queue publishers;
    const pawl_channel_layout *layout; /* Known from the first subscription on. */
    uint64_t published;
    uint16_t subscribers;
    uint16_t count;
    uint16_t oldest;
} pawl_pubsub;

#define PAWL_TOPIC(topic) PAWL_HEAD(pawl_pubsub, topic, channel)
#define PAWL_SUBSCRIBE(topic, subscriber, task, frame)                                             \
    pawl_pubsub_join(PAWL_CHANNEL_PARTS_OF(pawl_pubsub, topic),                                    \
                     PAWL_EXACTLY(pawl_subscriber, subscriber), task, frame, PAWL_CALLER(#topic))
#define PAWL_SUBSCRIPTION(topic, subscriber)                                                       \
    PAWL_TOPIC(topic), PAWL_EXACTLY(pawl_subscriber, subscriber)
#define PAWL_PUBLICATION(topic, value)                                                             \
    PAWL_TOPIC(topic), PAWL_ELEMENT_COPY((topic)->slots[0], value)

void pawl_pubsub_join(pawl_pubsub *topic, const pawl_channel_layout *layout,
                      pawl_subscriber *subscriber, pawl_task *task, const void *frame,
                      const pawl_site *site);
void pawl_pubsub_leave(pawl_pubsub *topic, pawl_subscriber *subscriber, const pawl_site *site);
PAWL_MUST_USE bool pawl_pubsub_put(pawl_pubsub *topic, const void *source);
void pawl_pubsub_force(pawl_pubsub *topic, const void *source);
bool pawl_pubsub_take(pawl_pubsub *topic, pawl_subscriber *subscriber, void *destination,
                      const pawl_site *site);
pawl_status pawl_pubsub_publish_start(pawl_waiter *waiter, pawl_pubsub *topic, const void *source);
pawl_status pawl_pubsub_receive_start(pawl_waiter *waiter, pawl_pubsub *topic,
                                      pawl_subscriber *subscriber, void *destination,
                                      const pawl_site *site);

PAWL_END_DECLS
