/* What the primitives that hand elements over have in common. Call these masked. */
#pragma once

#include "../checks/rules.h"
#include "../sched/branches.h"
#include "copy.h"

#include <pawl/channel.h>

/* The await that a waiter is in. */
static inline const pawl_site *pawl_await_of(const pawl_waiter *waiter PAWL_UNUSED)
{
#if PAWL_CHECKED
    const pawl_task *task = (const pawl_task *)waiter;
    while (pawl_is_plain_branch(task)) {
        task = pawl_task_parent(task);
    }
    return task->site;
#else
    return NULL;
#endif
}

/* `head` comes from PAWL_HEAD, and so points to the whole object. */
PAWL_INLINE void *pawl_slot_at(void *head, const pawl_channel_layout *layout, size_t index)
{
    return (char *)head + layout->slots_offset + index * layout->element_size;
}

/* For an index below twice the capacity. */
PAWL_INLINE unsigned pawl_ring_index(const pawl_channel_layout *layout, unsigned index)
{
    return index < layout->capacity ? index : index - layout->capacity;
}

/* A waiting sender carries a small element itself, so that it may send a temporary. */
PAWL_INLINE void pawl_carry(pawl_waiter *sender, const void *source, size_t size)
{
    if (size <= sizeof sender->value) {
        pawl_copy_element(sender->value, source, size);
    } else {
        sender->source = source;
    }
}

PAWL_INLINE const void *pawl_carried(const pawl_waiter *sender, size_t size)
{
    return size <= sizeof sender->value ? sender->value : sender->source;
}

/* Makes a wait that has taken effect the winner of its select, if it is in one. Only then may it
   open gaps to serve others, before it returns PAWL_DONE. */
static inline void pawl_wait_decide(pawl_waiter *waiter)
{
    if (pawl_is_plain_branch((pawl_task *)waiter)) {
        pawl_branch_decide(waiter);
    }
}
