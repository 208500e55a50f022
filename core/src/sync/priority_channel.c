/* Values stay in their slots, which are chained in order of delivery. A send steps over whole
   groups of equal priority, so its cost depends on the number of distinct priorities alone. */
#include "handoff.h"

#include <pawl/priority_channel.h>

static pawl_priority_link *link_of(pawl_priority_channel *channel, unsigned slot)
{
    return (pawl_priority_link *)((char *)channel + sizeof *channel) + (slot - 1);
}

/* With no slot on the free list, those in use are exactly the first `count`. */
static uint8_t claim_slot(pawl_priority_channel *channel)
{
    const uint8_t freed = channel->first_free;
    channel->count++;
    if (!freed) {
        return channel->count;
    }
    channel->first_free = link_of(channel, freed)->next;
    return freed;
}

static void insert(pawl_priority_channel *channel, const pawl_channel_layout *layout,
                   const void *source, unsigned priority)
{
    const uint8_t slot = claim_slot(channel);
    pawl_copy_element(pawl_slot_at(channel, layout, slot - 1U), source, layout->element_size);

    pawl_priority_link *first_equal = link_of(channel, slot);
    uint8_t *place = &channel->first;
    while (*place && link_of(channel, *place)->priority >= priority) {
        pawl_priority_link *group = link_of(channel, *place);
        if (group->priority == priority) {
            first_equal = group;
        }
        place = &link_of(channel, group->last_equal)->next;
    }
    *link_of(channel, slot) = (pawl_priority_link){.next = *place, .priority = (uint8_t)priority};
    *place = slot;
    first_equal->last_equal = slot;
}

static bool put(pawl_priority_channel *channel, const pawl_channel_layout *layout,
                const void *source, unsigned priority, const pawl_site *site)
{
    PAWL_REQUIRE_AT(priority <= UINT8_MAX, "a value's priority runs from 0 to 255", site, NULL);
    if (channel->count == layout->capacity) {
        return false;
    }
    pawl_waiter *receiver = pawl_queue_pop(&channel->waiters);
    if (receiver) {
        pawl_copy_element(receiver->destination, source, layout->element_size);
        receiver->amount = (uint16_t)priority;
        pawl_wake(receiver);
    } else {
        insert(channel, layout, source, priority);
    }
    return true;
}

/* Returns the value's priority. */
static uint8_t take_first(pawl_priority_channel *channel, const pawl_channel_layout *layout,
                          void *destination)
{
    const uint8_t slot = channel->first;
    const pawl_priority_link taken = *link_of(channel, slot);
    pawl_copy_element(destination, pawl_slot_at(channel, layout, slot - 1U), layout->element_size);
    channel->first = taken.next;
    if (taken.last_equal != slot) {
        link_of(channel, taken.next)->last_equal = taken.last_equal;
    }
    link_of(channel, slot)->next = channel->first_free;
    channel->first_free = slot;
    channel->count--;

    pawl_waiter *sender = pawl_queue_pop(&channel->waiters);
    if (sender) {
        insert(channel, layout, pawl_carried(sender, layout->element_size), sender->amount);
        pawl_wake(sender);
    }
    return taken.priority;
}

bool pawl_priority_channel_put(pawl_priority_channel *channel, const pawl_channel_layout *layout,
                               const void *source, unsigned priority, const pawl_site *site)
{
    const uint32_t state = pawl_critical_enter();
    const bool sent = put(channel, layout, source, priority, site);
    pawl_critical_exit(state);
    return sent;
}

bool pawl_priority_channel_take(pawl_priority_channel *channel, const pawl_channel_layout *layout,
                                void *destination)
{
    const uint32_t state = pawl_critical_enter();
    const bool has_value = channel->count != 0;
    if (has_value) {
        take_first(channel, layout, destination);
    }
    pawl_critical_exit(state);
    return has_value;
}

pawl_status pawl_priority_channel_send_start(pawl_waiter *waiter, pawl_priority_channel *channel,
                                             const pawl_channel_layout *layout, const void *source,
                                             unsigned priority, const pawl_site *site)
{
    pawl_wait_begin(waiter);
    if (put(channel, layout, source, priority, site)) {
        return PAWL_DONE;
    }
    pawl_carry(waiter, source, layout->element_size);
    waiter->amount = (uint16_t)priority;
    return pawl_park(&channel->waiters, waiter);
}

pawl_status pawl_priority_channel_receive_start(pawl_waiter *waiter, pawl_priority_channel *channel,
                                                const pawl_channel_layout *layout,
                                                void *destination)
{
    pawl_require_lasting(destination);
    pawl_wait_begin(waiter);
    if (channel->count) {
        waiter->amount = take_first(channel, layout, destination);
        return PAWL_DONE;
    }
    waiter->destination = destination;
    return pawl_park(&channel->waiters, waiter);
}
