#include "copy.h"

#include <pawl/channel.h>
#include <pawl/wait.h>

PAWL_INLINE unsigned wrap(const pawl_channel_layout *layout, unsigned index)
{
    /* The first test lets the compiler drop all indexing from a channel of one. */
    return layout->capacity == 1 ? 0 : index < layout->capacity ? index : index - layout->capacity;
}

PAWL_INLINE void *slot(pawl_channel *channel, const pawl_channel_layout *layout, unsigned index)
{
    return (char *)channel + layout->slots_offset + (size_t)index * layout->element_size;
}

/* A waiting sender carries a small element itself, so that it may send a temporary. */
PAWL_INLINE bool fits_in_waiter(const pawl_channel_layout *layout)
{
    return layout->element_size <= sizeof((pawl_waiter *)NULL)->value;
}

static void append(pawl_channel *channel, const pawl_channel_layout *layout, const void *source)
{
    pawl_copy_element(slot(channel, layout, wrap(layout, channel->oldest + channel->count++)),
                      source, layout->element_size);
}

PAWL_INLINE bool put_masked(pawl_channel *channel, const pawl_channel_layout *layout,
                            const void *source)
{
    if (channel->count == layout->capacity) {
        return false;
    }
    pawl_waiter *receiver = pawl_queue_pop(&channel->waiters);
    if (receiver) {
        pawl_copy_element(receiver->destination, source, layout->element_size);
        pawl_wake(receiver);
    } else {
        append(channel, layout, source);
    }
    return true;
}

static void take_oldest(pawl_channel *channel, const pawl_channel_layout *layout, void *destination)
{
    void *oldest = slot(channel, layout, wrap(layout, channel->oldest));
    channel->oldest = (uint16_t)wrap(layout, channel->oldest + 1U);
    pawl_copy_element(destination, oldest, layout->element_size);

    /* A sender waits only on a full ring, where the slot just freed is the next one to fill. */
    pawl_waiter *sender = pawl_queue_pop(&channel->waiters);
    if (sender) {
        pawl_copy_element(oldest, fits_in_waiter(layout) ? sender->value : sender->source,
                          layout->element_size);
        pawl_wake(sender);
    } else {
        channel->count--;
    }
}

PAWL_INLINE bool take_masked(pawl_channel *channel, const pawl_channel_layout *layout,
                             void *destination)
{
    if (channel->count == 0) {
        return false;
    }
    take_oldest(channel, layout, destination);
    return true;
}

PAWL_HOT bool pawl_channel_put(pawl_channel *channel, const pawl_channel_layout *layout,
                               const void *source)
{
    const uint32_t state = pawl_critical_enter();
    const bool sent = put_masked(channel, layout, source);
    pawl_critical_exit(state);
    return sent;
}

PAWL_HOT bool pawl_channel_take(pawl_channel *channel, const pawl_channel_layout *layout,
                                void *destination)
{
    const uint32_t state = pawl_critical_enter();
    const bool received = take_masked(channel, layout, destination);
    pawl_critical_exit(state);
    return received;
}

static pawl_status park_sender(pawl_waiter *waiter, pawl_channel *channel,
                               const pawl_channel_layout *layout, const void *source)
{
    const pawl_status parked = pawl_park(&channel->waiters, waiter);
    if (fits_in_waiter(layout)) {
        pawl_copy_element(waiter->value, source, layout->element_size);
    } else {
        pawl_require_lasting(source);
        waiter->source = source;
    }
    return parked;
}

PAWL_HOT pawl_status pawl_channel_send_start(pawl_waiter *waiter, pawl_channel *channel,
                                             const pawl_channel_layout *layout, const void *source)
{
    pawl_wait_begin();
    if (put_masked(channel, layout, source)) {
        return pawl_wait_done();
    }
    return park_sender(waiter, channel, layout, source);
}

PAWL_HOT pawl_status pawl_channel_receive_start(pawl_waiter *waiter, pawl_channel *channel,
                                                const pawl_channel_layout *layout,
                                                void *destination)
{
    pawl_wait_begin();
    if (take_masked(channel, layout, destination)) {
        return pawl_wait_done();
    }
    pawl_require_lasting(destination);
    waiter->destination = destination;
    return pawl_park(&channel->waiters, waiter);
}
