#include "copy.h"

#include <pawl/driver/wait.h>
#include <pawl/event_queue.h>

/* The destination is a pointer to the user's type, so it may be written only as bytes. */
static void deliver(void *destination, const void *event)
{
    pawl_copy_element(destination, &event, sizeof event);
}

static void unlink_event(pawl_event_link *event)
{
    pawl_list_remove(&event->queue->events, &event->node);
    event->queue = NULL;
}

static bool take(pawl_event_queue *queue, void *destination)
{
    pawl_event_link *oldest = (pawl_event_link *)queue->events.first;
    if (oldest) {
        unlink_event(oldest);
        deliver(destination, oldest);
    }
    return oldest != NULL;
}

static void put(pawl_event_queue *queue, pawl_event_link *event)
{
    pawl_waiter *receiver = pawl_queue_pop(&queue->receivers);
    if (receiver) {
        deliver(receiver->destination, event);
        pawl_wake(receiver);
    } else {
        event->queue = queue;
        pawl_list_append(&queue->events, &event->node);
    }
}

bool pawl_event_queue_put(pawl_event_queue *queue, pawl_event_link *event, const pawl_site *site)
{
    pawl_require_lasting(event);
    const uint32_t state = pawl_critical_enter();
    const bool is_free = !event->queue;
    PAWL_REQUIRE_AT(is_free || event->queue == queue,
                    "an event is posted that is still on another queue", site, NULL);
    if (is_free) {
        put(queue, event);
    }
    pawl_critical_exit(state);
    return is_free;
}

bool pawl_event_queue_remove(pawl_event_queue *queue, pawl_event_link *event)
{
    const uint32_t state = pawl_critical_enter();
    const bool is_queued = event->queue == queue;
    if (is_queued) {
        unlink_event(event);
    }
    pawl_critical_exit(state);
    return is_queued;
}

bool pawl_event_queue_take(pawl_event_queue *queue, void *destination)
{
    const uint32_t state = pawl_critical_enter();
    const bool received = take(queue, destination);
    pawl_critical_exit(state);
    return received;
}

pawl_status pawl_event_queue_receive_start(pawl_waiter *waiter, pawl_event_queue *queue,
                                           void *destination)
{
    pawl_require_lasting(destination);
    pawl_wait_begin(waiter);
    if (take(queue, destination)) {
        return PAWL_DONE;
    }
    waiter->destination = destination;
    return pawl_park(&queue->receivers, waiter);
}
