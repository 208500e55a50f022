/* The one list behind ready tasks and every wait. Call these with interrupts masked.

   `next` chains all waiters in order. Waiters of one priority form a group, within which `previous`
   is circular: a group's first waiter points at its last. So a push steps over whole groups, and
   its cost depends on the number of distinct priorities alone. */
#pragma once

#include <pawl/waiter.h>

static inline void pawl_queue_push(pawl_queue *queue, pawl_waiter *waiter)
{
    pawl_waiter **link = &queue->first;
    pawl_waiter *group;
    while ((group = *link) && group->priority >= waiter->priority) {
        pawl_waiter *last = group->previous;
        if (group->priority == waiter->priority) {
            waiter->next = last->next;
            waiter->previous = last;
            last->next = waiter;
            group->previous = waiter;
            return;
        }
        link = &last->next;
    }
    waiter->next = group;
    waiter->previous = waiter;
    *link = waiter;
}

/* Null if the queue is empty. */
static inline pawl_waiter *pawl_queue_pop(pawl_queue *queue)
{
    pawl_waiter *first = queue->first;
    if (first) {
        pawl_waiter *next = first->next;
        pawl_waiter *last = first->previous;
        queue->first = next;
        if (last != first) {
            next->previous = last;
        }
    }
    return first;
}
