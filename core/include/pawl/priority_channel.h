/* A channel that delivers its most urgent value first, and equals in order of arrival.

       static PAWL_PRIORITY_CHANNEL(command, 8) commands;

       PAWL_AWAIT(pawl_priority_channel_send(&commands, STOP, 200));
       PAWL_AWAIT(pawl_priority_channel_receive(&commands, &self->command));

   A value's priority runs from 0 to 255, and the larger is more urgent. It counts once the value is
   in the channel: tasks that must wait are served by their own priority, then by arrival.

   Zero is an empty channel, which owns its slots. Handlers may call the `try_` forms. A cancelled
   send has sent nothing, and a cancelled receive has taken nothing. */
#pragma once

#include <pawl/channel.h>

PAWL_BEGIN_DECLS

#define PAWL_PRIORITY_CHANNEL(type, capacity)                                                      \
    struct {                                                                                       \
        PAWL_STATIC_ASSERT((capacity) >= 1 && (capacity) <= UINT8_MAX,                             \
                           "a priority channel holds from 1 to 255 elements");                     \
        pawl_priority_channel channel;                                                             \
        pawl_priority_link links[capacity];                                                        \
        __typeof__(type) slots[capacity];                                                          \
    }

/* Awaitable: sends a pointer or a value of up to 32 bits, waiting for room. */
#define pawl_priority_channel_send(channel_, value, priority)                                      \
    PAWL_PRIORITY_SEND(                                                                            \
        channel_,                                                                                  \
        PAWL_CARRIED_VALUE((channel_)->slots[0], value,                                            \
                           "send an element this large with pawl_priority_channel_send_from"),     \
        priority)

/* Awaitable: sends an element of any size, which must last until the await is over. */
#define pawl_priority_channel_send_from(channel_, source, priority)                                \
    PAWL_PRIORITY_SEND(channel_, PAWL_CARRIED_SOURCE((channel_)->slots[0], source), priority)

/* Awaitable: takes the most urgent value into `destination`, or drops it if that is NULL.
   pawl_outcome is then its priority. */
#define pawl_priority_channel_receive(channel_, destination)                                       \
    pawl_priority_channel_receive_start(                                                           \
        PAWL_WAITER, PAWL_CHANNEL_PARTS_OF(pawl_priority_channel, channel_),                       \
        PAWL_ELEMENT_DESTINATION((channel_)->slots[0], destination))

/* Sends a value of any size, or returns false if the channel is full. */
#define pawl_priority_channel_try_send(channel_, value, priority)                                  \
    pawl_priority_channel_put(PAWL_CHANNEL_PARTS_OF(pawl_priority_channel, channel_),              \
                              PAWL_ELEMENT_COPY((channel_)->slots[0], value), priority,            \
                              PAWL_CALLER(#channel_))

/* Receives, or returns false if the channel is empty. */
#define pawl_priority_channel_try_receive(channel_, destination)                                   \
    pawl_priority_channel_take(PAWL_CHANNEL_PARTS_OF(pawl_priority_channel, channel_),             \
                               PAWL_ELEMENT_DESTINATION((channel_)->slots[0], destination))

/* ---- The untyped channel behind the macros ---- */

/* Slots are numbered from 1, so that 0 is none. */
typedef struct {
    pawl_queue waiters; /* Receivers if it is empty, or senders if it is full. */
    uint8_t count;
    uint8_t first;
    uint8_t first_free;
} pawl_priority_channel;

typedef struct {
    uint8_t next;
    uint8_t last_equal; /* In the first slot of each priority: the last of that priority. */
    uint8_t priority;
} pawl_priority_link;

#define PAWL_PRIORITY_SEND(channel_, source, priority)                                             \
    pawl_priority_channel_send_start(PAWL_WAITER,                                                  \
                                     PAWL_CHANNEL_PARTS_OF(pawl_priority_channel, channel_),       \
                                     source, priority, PAWL_CALLER(#channel_))

PAWL_MUST_USE bool pawl_priority_channel_put(pawl_priority_channel *channel,
                                             const pawl_channel_layout *layout, const void *source,
                                             unsigned priority, const pawl_site *site);
bool pawl_priority_channel_take(pawl_priority_channel *channel, const pawl_channel_layout *layout,
                                void *destination);
pawl_status pawl_priority_channel_send_start(pawl_waiter *waiter, pawl_priority_channel *channel,
                                             const pawl_channel_layout *layout, const void *source,
                                             unsigned priority, const pawl_site *site);
pawl_status pawl_priority_channel_receive_start(pawl_waiter *waiter, pawl_priority_channel *channel,
                                                const pawl_channel_layout *layout,
                                                void *destination);

PAWL_END_DECLS
