#include "handoff.h"

#include <pawl/channel.h>
#include <pawl/driver/wait.h>

PAWL_ALWAYS_INLINE size_t element_size_of(pawl_channel_shape shape)
{
    return (size_t)(shape >> 32);
}

PAWL_ALWAYS_INLINE size_t slots_offset_of(pawl_channel_shape shape)
{
    return (uint16_t)(shape >> 16);
}

PAWL_ALWAYS_INLINE unsigned capacity_of(pawl_channel_shape shape)
{
    return (uint16_t)shape;
}

/* For an index below twice the capacity. */
PAWL_INLINE unsigned wrap(pawl_channel_shape shape, unsigned index)
{
    /* This lets the compiler drop all indexing from a channel of one. */
    return capacity_of(shape) == 1      ? 0
           : index < capacity_of(shape) ? index
                                        : index - capacity_of(shape);
}

/* The slot that many behind the oldest. */
PAWL_INLINE void *slot(pawl_channel *channel, pawl_channel_shape shape, unsigned behind)
{
    const unsigned index = wrap(shape, channel->oldest + behind);
    return (char *)channel + slots_offset_of(shape) + index * element_size_of(shape);
}

PAWL_INLINE bool first_waiter_is(const pawl_channel *channel, unsigned role)
{
    return channel->waiters.first && (channel->waiters.first->amount & PAWL_CHANNEL_SENDER) == role;
}

static bool append(pawl_channel *channel, pawl_channel_shape shape, const void *source)
{
    if (channel->is_closed || channel->count >= capacity_of(shape)) {
        return false;
    }
    pawl_copy_element(slot(channel, shape, channel->count++), source, element_size_of(shape));
    return true;
}

PAWL_INLINE bool hand_off(pawl_channel *channel, size_t size, const void *source)
{
    if (channel->is_closed || !first_waiter_is(channel, PAWL_CHANNEL_RECEIVER)) {
        return false;
    }
    pawl_waiter *receiver = pawl_queue_pop(&channel->waiters);
    pawl_copy_element(receiver->destination, source, size);
    pawl_wake(receiver);
    return true;
}

PAWL_INLINE bool put(pawl_channel *channel, pawl_channel_shape shape, const void *source)
{
    return hand_off(channel, element_size_of(shape), source) || append(channel, shape, source);
}

static void take_from(pawl_waiter *sender, size_t size, void *destination)
{
    pawl_copy_element(destination, pawl_carried(sender, size), size);
    pawl_wake(sender);
}

PAWL_HOT static void take_oldest(pawl_channel *channel, pawl_channel_shape shape, void *destination)
{
    if (capacity_of(shape)) {
        void *oldest = slot(channel, shape, 0);
        pawl_copy_element(destination, oldest, element_size_of(shape));
        if (capacity_of(shape) > 1) {
            channel->oldest = wrap(shape, channel->oldest + 1U) & INT16_MAX;
        }
        /* A sender waits only on a full ring, where the slot just freed is the next one to fill. */
        destination = oldest;
    }
    pawl_waiter *sender = pawl_queue_pop(&channel->waiters);
    if (sender) {
        take_from(sender, element_size_of(shape), destination);
    } else {
        channel->count--;
    }
}

PAWL_INLINE bool take(pawl_channel *channel, pawl_channel_shape shape, void *destination)
{
    if (!channel->count && !first_waiter_is(channel, PAWL_CHANNEL_SENDER)) {
        return false;
    }
    take_oldest(channel, shape, destination);
    return true;
}

static void refuse(pawl_waiter *waiter)
{
    if (!(waiter->amount & PAWL_CHANNEL_MAY_CLOSE)) {
        PAWL_MISUSE("a wait on a closed channel must be one of the `_or_closed` forms",
                    pawl_await_of(waiter));
    }
    waiter->amount = PAWL_CLOSED;
}

PAWL_ALWAYS_INLINE pawl_status park(pawl_waiter *waiter, pawl_channel *channel)
{
    if (PAWL_UNLIKELY(channel->is_closed)) {
        refuse(waiter);
        return PAWL_DONE;
    }
    return pawl_park(&channel->waiters, waiter);
}

PAWL_HOT bool pawl_channel_put(pawl_channel *channel, pawl_channel_shape shape, const void *source)
{
    const uint32_t state = pawl_critical_enter();
    const bool sent = put(channel, shape, source);
    pawl_critical_exit(state);
    return sent;
}

PAWL_HOT bool pawl_channel_take(pawl_channel *channel, pawl_channel_shape shape, void *destination)
{
    const uint32_t state = pawl_critical_enter();
    const bool received = take(channel, shape, destination);
    pawl_critical_exit(state);
    return received;
}

PAWL_HOT pawl_status pawl_channel_send_start(pawl_channel *channel, pawl_channel_shape shape,
                                             const void *source, pawl_waiter *waiter,
                                             unsigned flags)
{
    pawl_wait_begin(waiter);
    waiter->amount = (uint16_t)flags;
    if (put(channel, shape, source)) {
        return PAWL_DONE;
    }
    const pawl_status status = park(waiter, channel);
    pawl_carry(waiter, source, element_size_of(shape));
    return status;
}

PAWL_HOT pawl_status pawl_channel_receive_start(pawl_channel *channel, pawl_channel_shape shape,
                                                void *destination, pawl_waiter *waiter,
                                                unsigned flags)
{
    pawl_require_lasting(destination);
    pawl_wait_begin(waiter);
    waiter->amount = (uint16_t)flags;
    if (take(channel, shape, destination)) {
        return PAWL_DONE;
    }
    waiter->destination = destination;
    return park(waiter, channel);
}

void pawl_channel_shut(pawl_channel *channel)
{
    const uint32_t state = pawl_critical_enter();
    channel->is_closed = true;
    for (pawl_waiter *waiter; (waiter = pawl_queue_pop(&channel->waiters));) {
        refuse(waiter);
        pawl_wake(waiter);
        pawl_critical_gap(state);
    }
    pawl_critical_exit(state);
}

/* Within one executor, only a wake or a park needs the mask. */

PAWL_HOT bool pawl_channel_put_local(pawl_channel *channel, pawl_channel_shape shape,
                                     const void *source)
{
    return channel->waiters.first ? pawl_channel_put(channel, shape, source)
                                  : put(channel, shape, source);
}

PAWL_HOT bool pawl_channel_take_local(pawl_channel *channel, pawl_channel_shape shape,
                                      void *destination)
{
    return channel->waiters.first ? pawl_channel_take(channel, shape, destination)
                                  : take(channel, shape, destination);
}

PAWL_HOT pawl_status pawl_channel_send_start_local(pawl_channel *channel, pawl_channel_shape shape,
                                                   const void *source, pawl_waiter *waiter,
                                                   unsigned flags)
{
    pawl_require_may_wait(waiter);
    waiter->amount = 0;
    return !channel->waiters.first && put(channel, shape, source)
               ? PAWL_DONE
               : pawl_channel_send_start(channel, shape, source, waiter, flags);
}

PAWL_HOT pawl_status pawl_channel_receive_start_local(pawl_channel *channel,
                                                      pawl_channel_shape shape, void *destination,
                                                      pawl_waiter *waiter, unsigned flags)
{
    pawl_require_lasting(destination);
    pawl_require_may_wait(waiter);
    waiter->amount = 0;
    return !channel->waiters.first && take(channel, shape, destination)
               ? PAWL_DONE
               : pawl_channel_receive_start(channel, shape, destination, waiter, flags);
}
