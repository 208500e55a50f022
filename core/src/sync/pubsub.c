/* The topic has no list of its subscribers. Each knows how many messages it has seen, and each
   message how many readers it has left; as all read in order, the oldest runs out of them first. */
#include "handoff.h"

#include <pawl/pubsub.h>

static uint16_t *readers_left(pawl_pubsub *topic, unsigned index)
{
    return (uint16_t *)((char *)topic + sizeof *topic) + index;
}

static bool is_full(const pawl_pubsub *topic)
{
    return topic->count && topic->count == topic->layout->capacity;
}

static void drop_oldest(pawl_pubsub *topic)
{
    topic->oldest = (uint16_t)pawl_ring_index(topic->layout, topic->oldest + 1U);
    topic->count--;
}

/* Returns the number of its readers. */
static uint16_t append(pawl_pubsub *topic, const void *source)
{
    if (topic->subscribers) {
        const pawl_channel_layout *layout = topic->layout;
        const unsigned index = pawl_ring_index(layout, topic->oldest + topic->count++);
        pawl_copy_element(pawl_slot_at(topic, layout, index), source, layout->element_size);
        *readers_left(topic, index) = topic->subscribers;
        topic->published++;
    }
    return topic->subscribers;
}

static bool take(pawl_pubsub *topic, pawl_subscriber *subscriber, void *destination)
{
    const uint64_t unseen = topic->published - subscriber->observer.seen;
    if (!unseen) {
        return false;
    }
    const unsigned kept = unseen < topic->count ? (unsigned)unseen : topic->count;
    subscriber->lag = unseen - kept;
    subscriber->observer.seen += subscriber->lag + 1;

    const pawl_channel_layout *layout = topic->layout;
    const unsigned index = pawl_ring_index(layout, topic->oldest + (topic->count - kept));
    pawl_copy_element(destination, pawl_slot_at(topic, layout, index), layout->element_size);
    if (--*readers_left(topic, index) == 0) {
        drop_oldest(topic);
    }
    return true;
}

static bool deliver(pawl_pubsub *topic, pawl_subscriber *subscriber, pawl_waiter *waiter,
                    void *destination)
{
    const bool taken = take(topic, subscriber, destination);
    waiter->amount = pawl_saturated_amount(subscriber->lag);
    return taken;
}

static void require_subscribed(const pawl_pubsub *topic, const pawl_subscriber *subscriber,
                               const pawl_site *site)
{
    PAWL_REQUIRE_AT(subscriber->observer.subject == topic,
                    "this subscriber is not subscribed to this topic", site, NULL);
}

static bool serve_receiver(pawl_waker *receivers, pawl_waiter *waiter)
{
    pawl_pubsub *topic = (pawl_pubsub *)receivers;
    pawl_subscriber *subscriber = (pawl_subscriber *)pawl_observer_of(waiter);
    require_subscribed(topic, subscriber, pawl_await_of(waiter));
    return deliver(topic, subscriber, waiter, subscriber->observer.destination);
}

static void serve_receivers(pawl_pubsub *topic, uint32_t state)
{
    pawl_waker_wake_masked(&topic->receivers, serve_receiver, state);
    if (topic->publishers.first) {
        pawl_critical_gap(state);
    }
}

/* Whoever parks in one of these gaps is served by the rest of the loop. */
static void admit_publishers(pawl_pubsub *topic, uint32_t state)
{
    for (pawl_waiter *waiter; !is_full(topic) && (waiter = pawl_queue_pop(&topic->publishers));) {
        waiter->amount = append(topic, pawl_carried(waiter, topic->layout->element_size));
        pawl_wake(waiter);
        pawl_critical_gap(state);
        serve_receivers(topic, state);
    }
}

/* Serving the receivers may make room. */
static void announce(pawl_pubsub *topic, uint32_t state)
{
    serve_receivers(topic, state);
    admit_publishers(topic, state);
}

/* It counts as a reader until it has dropped its last message, so that it may do so with gaps. */
static void unsubscribe(void *argument)
{
    pawl_subscriber *subscriber = argument;
    pawl_pubsub *topic = subscriber->observer.subject;
    const uint32_t state = pawl_critical_enter();
    while (take(topic, subscriber, NULL)) {
        pawl_critical_gap(state);
    }
    subscriber->observer.subject = NULL;
    topic->subscribers--;
    admit_publishers(topic, state);
    pawl_critical_exit(state);
}

void pawl_pubsub_join(pawl_pubsub *topic, const pawl_channel_layout *layout,
                      pawl_subscriber *subscriber, pawl_task *task, const void *frame,
                      const pawl_site *site)
{
    const uint32_t state = pawl_critical_enter();
    PAWL_REQUIRE_AT(!subscriber->observer.subject,
                    "this subscriber is already subscribed, or did not start as zero", site, NULL);
    PAWL_REQUIRE_AT(topic->subscribers < UINT16_MAX, "a topic has at most 65535 subscribers", site,
                    NULL);
    subscriber->observer.subject = topic;
    subscriber->observer.seen = topic->published;
    subscriber->lag = 0;
    topic->layout = layout;
    topic->subscribers++;
    pawl_critical_exit(state);
    if (task) {
        pawl_cleanup_add(&subscriber->farewell, task, frame, unsubscribe, subscriber);
    }
}

void pawl_pubsub_leave(pawl_pubsub *topic, pawl_subscriber *subscriber, const pawl_site *site)
{
    require_subscribed(topic, subscriber, site);
    if (subscriber->farewell.task) {
        PAWL_REQUIRE_AT(pawl_caller_is(subscriber->farewell.task),
                        "a task's subscription is ended by other than that task", site, NULL);
        pawl_cleanup_dismiss(&subscriber->farewell);
    }
    unsubscribe(subscriber);
}

bool pawl_pubsub_put(pawl_pubsub *topic, const void *source)
{
    const uint32_t state = pawl_critical_enter();
    const bool has_room = !is_full(topic) && !topic->publishers.first;
    if (has_room) {
        append(topic, source);
        announce(topic, state);
    }
    pawl_critical_exit(state);
    return has_room;
}

void pawl_pubsub_force(pawl_pubsub *topic, const void *source)
{
    const uint32_t state = pawl_critical_enter();
    if (is_full(topic)) {
        drop_oldest(topic);
    }
    append(topic, source);
    announce(topic, state);
    pawl_critical_exit(state);
}

bool pawl_pubsub_take(pawl_pubsub *topic, pawl_subscriber *subscriber, void *destination,
                      const pawl_site *site)
{
    require_subscribed(topic, subscriber, site);
    const uint32_t state = pawl_critical_enter();
    const bool taken = take(topic, subscriber, destination);
    admit_publishers(topic, state);
    pawl_critical_exit(state);
    return taken;
}

pawl_status pawl_pubsub_publish_start(pawl_waiter *waiter, pawl_pubsub *topic, const void *source)
{
    pawl_wait_begin(waiter);
    if (is_full(topic) || !pawl_would_lead(&topic->publishers, waiter)) {
        pawl_carry(waiter, source, topic->layout->element_size);
        return pawl_park(&topic->publishers, waiter);
    }
    waiter->amount = append(topic, source);
    pawl_wait_decide(waiter);
    announce(topic, 0);
    return PAWL_DONE;
}

pawl_status pawl_pubsub_receive_start(pawl_waiter *waiter, pawl_pubsub *topic,
                                      pawl_subscriber *subscriber, void *destination,
                                      const pawl_site *site)
{
    pawl_require_lasting(subscriber);
    pawl_require_lasting(destination);
    require_subscribed(topic, subscriber, site);
    pawl_wait_begin(waiter);
    if (!deliver(topic, subscriber, waiter, destination)) {
        return pawl_observer_park(&subscriber->observer, &topic->receivers, waiter, destination);
    }
    pawl_wait_decide(waiter);
    admit_publishers(topic, 0);
    return PAWL_DONE;
}
