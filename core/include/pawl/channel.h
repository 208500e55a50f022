/* A channel queues up to `capacity` values, and delivers each once and in order.

       static PAWL_CHANNEL(uint32_t, 4) samples;

   Zero is an empty channel. Any number of tasks may send and receive; those that must wait are
   served by priority, then by arrival. With a capacity of 0 a send waits for its receive. A
   cancelled send has sent nothing, and a cancelled receive has taken nothing. Use a typedef to pass
   a channel to a task. */
#pragma once

#include <pawl/driver/element.h>
#include <pawl/driver/scope.h>

PAWL_BEGIN_DECLS

#define PAWL_CHANNEL(type, capacity) PAWL_SCOPED_CHANNEL(type, capacity, pawl_shared)

/* A channel for the tasks of one executor; see <pawl/driver/scope.h>. */
#define PAWL_LOCAL_CHANNEL(type, capacity) PAWL_SCOPED_CHANNEL(type, capacity, pawl_local)

/* Awaitable: sends a pointer or a value of up to 32 bits, waiting for room. */
#define pawl_channel_send(channel_, value) PAWL_CHANNEL_SEND_VALUE(channel_, value, 0)

/* Awaitable: sends an element of any size, which must last until the await is over. */
#define pawl_channel_send_from(channel_, source)                                                   \
    PAWL_CHANNEL_SEND(channel_, PAWL_CARRIED_SOURCE((channel_)->slots[0], source), 0)

/* Awaitable: takes the oldest value into `destination`, or drops it if that is NULL. */
#define pawl_channel_receive(channel_, destination) PAWL_CHANNEL_RECEIVE(channel_, destination, 0)

/* Sends a value of any size, or returns false if the channel is full or closed. Safe in
   handlers. */
#define pawl_channel_try_send(channel_, value)                                                     \
    PAWL_IN_SCOPE(channel_, pawl_channel_put)                                                      \
    (PAWL_CHANNEL_PARTS(channel_), PAWL_ELEMENT_COPY((channel_)->slots[0], value))

/* Receives, or returns false if the channel is empty. Safe in handlers. */
#define pawl_channel_try_receive(channel_, destination)                                            \
    PAWL_IN_SCOPE(channel_, pawl_channel_take)                                                     \
    (PAWL_CHANNEL_PARTS(channel_), PAWL_ELEMENT_DESTINATION((channel_)->slots[0], destination))

/* Refuses all further sends, for good; what the channel holds can still be received. Safe in
   handlers. A wait that can no longer succeed is misuse, unless it is one of the three below. */
#define pawl_channel_close(channel_)                                                               \
    PAWL_IN_SCOPE(channel_, pawl_channel_shut)(&(channel_)->channel)
#define pawl_channel_is_closed(channel_) ((channel_)->channel.is_closed != 0)

/* Awaitable: as above, but pawl_outcome is then PAWL_CLOSED if nothing was sent or received. */
#define pawl_channel_send_or_closed(channel_, value)                                               \
    PAWL_CHANNEL_SEND_VALUE(channel_, value, PAWL_CHANNEL_MAY_CLOSE)
#define pawl_channel_send_from_or_closed(channel_, source)                                         \
    PAWL_CHANNEL_SEND(channel_, PAWL_CARRIED_SOURCE((channel_)->slots[0], source),                 \
                      PAWL_CHANNEL_MAY_CLOSE)
#define pawl_channel_receive_or_closed(channel_, destination)                                      \
    PAWL_CHANNEL_RECEIVE(channel_, destination, PAWL_CHANNEL_MAY_CLOSE)

enum { PAWL_CLOSED = 4 };

/* ---- The untyped channel behind the macros ---- */

typedef struct {
    pawl_queue waiters; /* All receivers or all senders. */
    uint16_t count;
    uint16_t oldest : 15;
    uint16_t is_closed : 1;
} pawl_channel;

/* Passed as a constant, so that it takes no RAM and a channel needs no initialiser. */
typedef struct {
    size_t element_size;
    size_t slots_offset;
    uint16_t capacity;
} pawl_channel_layout;

/* A plain channel's layout, as one number. So it takes no flash either, and where all of a
   firmware's channels agree the compiler folds it in, which it would not do with a struct. */
typedef uint64_t pawl_channel_shape;

#define PAWL_CHANNEL_SHAPE(element_size, slots_offset, capacity)                                   \
    ((pawl_channel_shape)(element_size) << 32 | (slots_offset) << 16 | (capacity))

/* Flags in a waiter's `amount`. */
enum { PAWL_CHANNEL_RECEIVER = 0, PAWL_CHANNEL_MAY_CLOSE = 1, PAWL_CHANNEL_SENDER = 2 };

#define PAWL_SCOPED_CHANNEL(type, capacity, scope_)                                                \
    struct {                                                                                       \
        PAWL_STATIC_ASSERT((capacity) >= 0 && (capacity) <= INT16_MAX,                             \
                           "a channel holds from 0 to 32767 elements");                            \
        pawl_channel channel;                                                                      \
        scope_ scope;                                                                              \
        __typeof__(type) slots[capacity];                                                          \
    }

/* The head and the layout of any primitive that has a `channel` of that type, and `slots`. */
#define PAWL_CHANNEL_PARTS_OF(type, object)                                                        \
    PAWL_HEAD(type, object, channel), ({                                                           \
        static const pawl_channel_layout pawl_layout = {                                           \
            .element_size = sizeof(object)->slots[0],                                              \
            .slots_offset = offsetof(__typeof__(*(object)), slots),                                \
            .capacity = sizeof(object)->slots / sizeof(object)->slots[0],                          \
        };                                                                                         \
        &pawl_layout;                                                                              \
    })

#define PAWL_CHANNEL_PARTS(channel_)                                                               \
    PAWL_HEAD(pawl_channel, channel_, channel),                                                    \
        PAWL_CHANNEL_SHAPE(sizeof(channel_)->slots[0], offsetof(__typeof__(*(channel_)), slots),   \
                           sizeof(channel_)->slots / sizeof(channel_)->slots[0])

#define PAWL_CHANNEL_SEND(channel_, source, flags)                                                 \
    PAWL_IN_SCOPE(channel_, pawl_channel_send_start)                                               \
    (PAWL_CHANNEL_PARTS(channel_), source, PAWL_WAITER, (flags) | PAWL_CHANNEL_SENDER)

#define PAWL_CHANNEL_SEND_VALUE(channel_, value, flags)                                            \
    PAWL_CHANNEL_SEND(                                                                             \
        channel_,                                                                                  \
        PAWL_CARRIED_VALUE((channel_)->slots[0], value,                                            \
                           "send an element this large with pawl_channel_send_from"),              \
        flags)

#define PAWL_CHANNEL_RECEIVE(channel_, destination, flags)                                         \
    PAWL_IN_SCOPE(channel_, pawl_channel_receive_start)                                            \
    (PAWL_CHANNEL_PARTS(channel_), PAWL_ELEMENT_DESTINATION((channel_)->slots[0], destination),    \
     PAWL_WAITER, flags)

typedef bool pawl_channel_putter(pawl_channel *channel, pawl_channel_shape shape,
                                 const void *source);
typedef bool pawl_channel_taker(pawl_channel *channel, pawl_channel_shape shape, void *destination);
typedef pawl_status pawl_channel_sender(pawl_channel *channel, pawl_channel_shape shape,
                                        const void *source, pawl_waiter *waiter, unsigned flags);
typedef pawl_status pawl_channel_receiver(pawl_channel *channel, pawl_channel_shape shape,
                                          void *destination, pawl_waiter *waiter, unsigned flags);

PAWL_MUST_USE pawl_channel_putter pawl_channel_put, pawl_channel_put_local;
pawl_channel_taker pawl_channel_take, pawl_channel_take_local;
pawl_channel_sender pawl_channel_send_start, pawl_channel_send_start_local;
pawl_channel_receiver pawl_channel_receive_start, pawl_channel_receive_start_local;
void pawl_channel_shut(pawl_channel *channel);
#define pawl_channel_shut_local pawl_channel_shut

PAWL_END_DECLS
