/* A sleep in a select, or under a timeout. This stands apart so that only firmware with both a
   sleep and a race links it. */
#include "../sched/branches.h"

PAWL_HOT void pawl_group_note_sleep(const pawl_waiter *waiter, bool is_due)
{
    unsigned index;
    pawl_group *group = pawl_group_awaiting(waiter, &index);
    if (!group) {
        return;
    }
    const uint8_t bit = (uint8_t)(1U << index);
    if (index == group->last ? group->mode != PAWL_GROUP_ALL
                             : group->mode == PAWL_GROUP_FIRST && !(group->ticks & bit)) {
        group->limits |= bit;
    }
    group->timers |= bit;
    if (PAWL_UNLIKELY(is_due)) {
        pawl_group_note_due(group, index);
    }
}

void pawl_sleep_raced(pawl_waiter *waiter, pawl_instant deadline)
{
    pawl_wait_begin(waiter);
    pawl_group_note_sleep(waiter, deadline.us <= pawl_port_now().us);
    pawl_timers_add_unsorted(waiter, deadline);
}
