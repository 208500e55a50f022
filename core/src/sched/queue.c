#include <pawl/driver/queue.h>

PAWL_HOT void pawl_queue_join(pawl_queue *queue, pawl_waiter *waiter)
{
    pawl_waiter **link = &queue->first;
    while (PAWL_UNLIKELY((*link)->priority != waiter->priority)) {
        const bool goes_behind = (*link)->priority > waiter->priority;
        if (goes_behind) {
            link = &(*link)->previous->next;
        }
        if (!goes_behind || !*link) {
            pawl_queue_start_group(link, waiter);
            return;
        }
    }
    pawl_waiter *group = *link;
    pawl_waiter *last = group->previous;
    waiter->next = last->next;
    waiter->previous = last;
    last->next = waiter;
    group->previous = waiter;
}

PAWL_HOT bool pawl_queue_remove(pawl_queue *queue, pawl_waiter *waiter)
{
    pawl_waiter **link = PAWL_LIKELY(queue->first == waiter)
                             ? &queue->first
                             : pawl_queue_group(queue, waiter->priority);
    pawl_waiter *group = *link;
    if (group == waiter) {
        pawl_queue rest = {group};
        pawl_queue_pop(&rest);
        *link = rest.first;
    } else if (group && waiter->previous->next == waiter) {
        waiter->previous->next = waiter->next;
        (group->previous == waiter ? group : waiter->next)->previous = waiter->previous;
    } else {
        return false;
    }
    waiter->previous = waiter;
    return true;
}
