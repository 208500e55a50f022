/* A queue of events whose storage the sender owns, so it is never full and copies nothing.

       typedef struct {
           pawl_event_link link;
           unsigned pin;
       } press;

       static PAWL_EVENT_QUEUE(press) presses;
       static press left = {.pin = 16};

       pawl_event_queue_post(&presses, &left);
       PAWL_AWAIT(pawl_event_queue_receive(&presses, &self->press));  // A `press *`.

   Zero is an empty queue. An event begins with a pawl_event_link named `link`, which starts as
   zero. It must stay in place until its receiver is done with it, even if its sender is cancelled:
   a pawl_defer can withdraw it. The link is free from the moment that the event is received, so an
   event that is posted again while it is being handled is delivered again.

   Events are delivered once each and in order. Any number of tasks may receive; they are served by
   priority, then by arrival. A cancelled receive has taken nothing. */
#pragma once

#include <pawl/driver/element.h>
#include <pawl/driver/list.h>
#include <pawl/driver/waiter.h>

PAWL_BEGIN_DECLS

#define PAWL_EVENT_QUEUE(type)                                                                     \
    struct {                                                                                       \
        PAWL_STATIC_ASSERT(offsetof(type, link) == 0, "an event begins with its `link`");          \
        pawl_event_queue queue;                                                                    \
        type *event_type[0];                                                                       \
    }

/* Returns false if the event is still on this queue, where it keeps its place. It is misuse if it
   is on another. Safe in handlers. */
#define pawl_event_queue_try_post(queue_, event)                                                   \
    pawl_event_queue_put(&(queue_)->queue, PAWL_EVENT_LINK(queue_, event), PAWL_CALLER(#queue_))

/* The same, where an event that is still queued would be a bug: it fails the firmware. */
#define pawl_event_queue_post(queue_, event)                                                       \
    (pawl_event_queue_try_post(queue_, event)                                                      \
         ? (void)0                                                                                 \
         : PAWL_MISUSE("an event is posted that is still queued", PAWL_CALLER(#queue_)))

/* Takes an event back. Returns false if it is not on this queue, as when it has been received. Safe
   in handlers. */
#define pawl_event_queue_withdraw(queue_, event)                                                   \
    pawl_event_queue_remove(&(queue_)->queue, PAWL_EVENT_LINK(queue_, event))

/* Awaitable: stores the address of the oldest event in `destination`, unless that is NULL. */
#define pawl_event_queue_receive(queue_, destination)                                              \
    pawl_event_queue_receive_start(PAWL_WAITER, &(queue_)->queue,                                  \
                                   PAWL_ELEMENT_DESTINATION((queue_)->event_type[0], destination))

/* Receives, or returns false if the queue is empty. Safe in handlers. */
#define pawl_event_queue_try_receive(queue_, destination)                                          \
    pawl_event_queue_take(&(queue_)->queue,                                                        \
                          PAWL_ELEMENT_DESTINATION((queue_)->event_type[0], destination))

/* ---- The untyped queue behind the macros ---- */

typedef struct {
    pawl_list events;
    pawl_queue receivers;
} pawl_event_queue;

typedef struct {
    pawl_list_node node;
    pawl_event_queue *queue; /* Null unless it is queued. */
} pawl_event_link;

#define PAWL_EVENT_LINK(queue_, event) (&PAWL_ELEMENT_SOURCE(*(queue_)->event_type[0], event)->link)

PAWL_MUST_USE bool pawl_event_queue_put(pawl_event_queue *queue, pawl_event_link *event,
                                        const pawl_site *site);
bool pawl_event_queue_remove(pawl_event_queue *queue, pawl_event_link *event);
bool pawl_event_queue_take(pawl_event_queue *queue, void *destination);
pawl_status pawl_event_queue_receive_start(pawl_waiter *waiter, pawl_event_queue *queue,
                                           void *destination);

PAWL_END_DECLS
