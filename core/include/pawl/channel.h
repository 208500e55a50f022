/* A channel queues up to `capacity` values, and delivers each once and in order.

       static PAWL_CHANNEL(uint32_t, 4) samples;

   Zero is an empty channel. Any number of tasks may send and receive; those that must wait are
   served by priority, then by arrival. Use a typedef to pass a channel to a task. */
#pragma once

#include <pawl/element.h>
#include <pawl/waiter.h>

#define PAWL_CHANNEL(type, capacity)                                                               \
    struct {                                                                                       \
        _Static_assert((capacity) >= 1 && (capacity) <= UINT16_MAX,                                \
                       "a channel holds from 1 to 65535 elements");                                \
        pawl_channel channel;                                                                      \
        __typeof__(type) slots[capacity];                                                          \
    }

/* Awaitable: sends a value no larger than a pointer, waiting for room. */
#define pawl_channel_send(channel_, value)                                                         \
    (PAWL_STATIC_CHECK(sizeof(channel_)->slots[0] <= sizeof(void *),                               \
                       "send an element this large with pawl_channel_send_from"),                  \
     pawl_channel_send_start(PAWL_WAITER, PAWL_CHANNEL_PARTS(channel_),                            \
                             PAWL_ELEMENT_COPY((channel_)->slots[0], value)))

/* Awaitable: sends an element of any size, which must last until the await is over. */
#define pawl_channel_send_from(channel_, source)                                                   \
    pawl_channel_send_start(PAWL_WAITER, PAWL_CHANNEL_PARTS(channel_),                             \
                            PAWL_ELEMENT_SOURCE((channel_)->slots[0], source))

/* Awaitable: takes the oldest value into `destination`, or drops it if that is NULL. */
#define pawl_channel_receive(channel_, destination)                                                \
    pawl_channel_receive_start(PAWL_WAITER, PAWL_CHANNEL_PARTS(channel_),                          \
                               PAWL_ELEMENT_DESTINATION((channel_)->slots[0], destination))

/* Sends a value of any size, or returns false if the channel is full. Safe in handlers. */
#define pawl_channel_try_send(channel_, value)                                                     \
    pawl_channel_put(PAWL_CHANNEL_PARTS(channel_), PAWL_ELEMENT_COPY((channel_)->slots[0], value))

/* Receives, or returns false if the channel is empty. Safe in handlers. */
#define pawl_channel_try_receive(channel_, destination)                                            \
    pawl_channel_take(PAWL_CHANNEL_PARTS(channel_),                                                \
                      PAWL_ELEMENT_DESTINATION((channel_)->slots[0], destination))

/* ---- The untyped channel behind the macros ---- */

typedef struct {
    pawl_queue waiters; /* Receivers while it is empty, senders while it is full. */
    uint16_t oldest;
    uint16_t count;
} pawl_channel;

/* Passed as a constant, so that it takes no RAM and a channel needs no initialiser. */
typedef struct {
    size_t element_size;
    size_t slots_offset;
    uint16_t capacity;
} pawl_channel_layout;

#define PAWL_CHANNEL_PARTS(channel_)                                                               \
    &(channel_)->channel, ({                                                                       \
        static const pawl_channel_layout pawl_layout = {                                           \
            .element_size = sizeof(channel_)->slots[0],                                            \
            .slots_offset = offsetof(__typeof__(*(channel_)), slots),                              \
            .capacity = sizeof(channel_)->slots / sizeof(channel_)->slots[0],                      \
        };                                                                                         \
        &pawl_layout;                                                                              \
    })

__attribute__((warn_unused_result)) bool
pawl_channel_put(pawl_channel *channel, const pawl_channel_layout *layout, const void *source);
bool pawl_channel_take(pawl_channel *channel, const pawl_channel_layout *layout, void *destination);
pawl_status pawl_channel_send_start(pawl_waiter *waiter, pawl_channel *channel,
                                    const pawl_channel_layout *layout, const void *source);
pawl_status pawl_channel_receive_start(pawl_waiter *waiter, pawl_channel *channel,
                                       const pawl_channel_layout *layout, void *destination);
