#include "copy.h"

#include <pawl/channel.h>
#include <pawl/wait.h>

static inline unsigned wrap(const pawl_channel_layout *layout, unsigned index)
{
    return index < layout->capacity ? index : index - layout->capacity;
}

static inline void *slot(pawl_channel *channel, const pawl_channel_layout *layout, unsigned index)
{
    return (char *)channel + layout->slots_offset + (size_t)index * layout->element_size;
}

/* A waiting sender carries a small element itself, so that it may send a temporary. */
static inline bool fits_in_waiter(const pawl_channel_layout *layout)
{
    return layout->element_size <= sizeof((pawl_waiter *)NULL)->value;
}

__attribute__((noinline)) static void append(pawl_channel *channel,
                                             const pawl_channel_layout *layout, const void *source)
{
    pawl_copy_element(slot(channel, layout, wrap(layout, channel->oldest + channel->count++)),
                      source, layout->element_size);
}

static inline bool put_masked(pawl_channel *channel, const pawl_channel_layout *layout,
                              const void *source)
{
    if (channel->count == layout->capacity) {
        return false;
    }
    pawl_waiter *receiver = pawl_queue_pop(&channel->waiters);
    if (receiver) {
        pawl_wake(receiver);
        pawl_copy_element(receiver->destination, source, layout->element_size);
    } else {
        append(channel, layout, source);
    }
    return true;
}

__attribute__((noinline)) static void
take_oldest(pawl_channel *channel, const pawl_channel_layout *layout, void *destination)
{
    void *oldest = slot(channel, layout, channel->oldest);
    channel->oldest = (uint16_t)wrap(layout, channel->oldest + 1U);
    pawl_copy_element(destination, oldest, layout->element_size);

    /* A sender waits only on a full ring, where the slot just freed is the next one to fill. */
    pawl_waiter *sender = pawl_queue_pop(&channel->waiters);
    if (sender) {
        pawl_wake(sender);
        pawl_copy_element(oldest, fits_in_waiter(layout) ? sender->value : sender->source,
                          layout->element_size);
    } else {
        channel->count--;
    }
}

static inline bool take_masked(pawl_channel *channel, const pawl_channel_layout *layout,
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

PAWL_HOT pawl_status pawl_channel_send_start(pawl_waiter *waiter, pawl_channel *channel,
                                             const pawl_channel_layout *layout, const void *source)
{
    pawl_wait_begin();
    if (put_masked(channel, layout, source)) {
        return pawl_wait_done();
    }
    if (fits_in_waiter(layout)) {
        pawl_copy_element(waiter->value, source, layout->element_size);
    } else {
        pawl_require_lasting(source);
        waiter->source = source;
    }
    return pawl_park(&channel->waiters, waiter);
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
