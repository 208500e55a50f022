#include "handoff.h"

#include <pawl/channel.h>
#include <pawl/driver/wait.h>

PAWL_INLINE unsigned wrap(const pawl_channel_layout *layout, unsigned index)
{
    /* This lets the compiler drop all indexing from a channel of one. */
    return layout->capacity == 1 ? 0 : pawl_ring_index(layout, index);
}

/* The slot that many behind the oldest. */
PAWL_INLINE void *slot(pawl_channel *channel, const pawl_channel_layout *layout, unsigned behind)
{
    return pawl_slot_at(channel, layout, wrap(layout, channel->oldest + behind));
}

PAWL_INLINE bool first_waiter_is(const pawl_channel *channel, unsigned role)
{
    return channel->waiters.first && (channel->waiters.first->amount & PAWL_CHANNEL_SENDER) == role;
}

static bool append(pawl_channel *channel, const pawl_channel_layout *layout, const void *source)
{
    if (channel->is_closed || channel->count >= layout->capacity) {
        return false;
    }
    pawl_copy_element(slot(channel, layout, channel->count++), source, layout->element_size);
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

PAWL_INLINE bool put(pawl_channel *channel, const pawl_channel_layout *layout, const void *source)
{
    return hand_off(channel, layout->element_size, source) || append(channel, layout, source);
}

static void take_from(pawl_waiter *sender, size_t size, void *destination)
{
    pawl_copy_element(destination, pawl_carried(sender, size), size);
    pawl_wake(sender);
}

PAWL_HOT static void take_oldest(pawl_channel *channel, const pawl_channel_layout *layout,
                                 void *destination)
{
    if (layout->capacity) {
        void *oldest = slot(channel, layout, 0);
        pawl_copy_element(destination, oldest, layout->element_size);
        if (layout->capacity > 1) {
            channel->oldest = wrap(layout, channel->oldest + 1U) & INT16_MAX;
        }
        /* A sender waits only on a full ring, where the slot just freed is the next one to fill. */
        destination = oldest;
    }
    pawl_waiter *sender = pawl_queue_pop(&channel->waiters);
    if (sender) {
        take_from(sender, layout->element_size, destination);
    } else {
        channel->count--;
    }
}

PAWL_INLINE bool take(pawl_channel *channel, const pawl_channel_layout *layout, void *destination)
{
    if (!channel->count && !first_waiter_is(channel, PAWL_CHANNEL_SENDER)) {
        return false;
    }
    take_oldest(channel, layout, destination);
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

PAWL_HOT bool pawl_channel_put(pawl_channel *channel, const pawl_channel_layout *layout,
                               const void *source)
{
    const uint32_t state = pawl_critical_enter();
    const bool sent = put(channel, layout, source);
    pawl_critical_exit(state);
    return sent;
}

PAWL_HOT bool pawl_channel_take(pawl_channel *channel, const pawl_channel_layout *layout,
                                void *destination)
{
    const uint32_t state = pawl_critical_enter();
    const bool received = take(channel, layout, destination);
    pawl_critical_exit(state);
    return received;
}

PAWL_HOT pawl_status pawl_channel_send_start(pawl_channel *channel,
                                             const pawl_channel_layout *layout, const void *source,
                                             pawl_waiter *waiter, unsigned flags)
{
    pawl_wait_begin(waiter);
    waiter->amount = (uint16_t)flags;
    if (put(channel, layout, source)) {
        return PAWL_DONE;
    }
    const pawl_status status = park(waiter, channel);
    pawl_carry(waiter, source, layout->element_size);
    return status;
}

PAWL_HOT pawl_status pawl_channel_receive_start(pawl_channel *channel,
                                                const pawl_channel_layout *layout,
                                                void *destination, pawl_waiter *waiter,
                                                unsigned flags)
{
    pawl_require_lasting(destination);
    pawl_wait_begin(waiter);
    waiter->amount = (uint16_t)flags;
    if (take(channel, layout, destination)) {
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

PAWL_HOT bool pawl_channel_put_local(pawl_channel *channel, const pawl_channel_layout *layout,
                                     const void *source)
{
    return channel->waiters.first ? pawl_channel_put(channel, layout, source)
                                  : put(channel, layout, source);
}

PAWL_HOT bool pawl_channel_take_local(pawl_channel *channel, const pawl_channel_layout *layout,
                                      void *destination)
{
    return channel->waiters.first ? pawl_channel_take(channel, layout, destination)
                                  : take(channel, layout, destination);
}

PAWL_HOT pawl_status pawl_channel_send_start_local(pawl_channel *channel,
                                                   const pawl_channel_layout *layout,
                                                   const void *source, pawl_waiter *waiter,
                                                   unsigned flags)
{
    pawl_require_may_wait(waiter);
    waiter->amount = 0;
    return !channel->waiters.first && put(channel, layout, source)
               ? PAWL_DONE
               : pawl_channel_send_start(channel, layout, source, waiter, flags);
}

PAWL_HOT pawl_status pawl_channel_receive_start_local(pawl_channel *channel,
                                                      const pawl_channel_layout *layout,
                                                      void *destination, pawl_waiter *waiter,
                                                      unsigned flags)
{
    pawl_require_lasting(destination);
    pawl_require_may_wait(waiter);
    waiter->amount = 0;
    return !channel->waiters.first && take(channel, layout, destination)
               ? PAWL_DONE
               : pawl_channel_receive_start(channel, layout, destination, waiter, flags);
}
