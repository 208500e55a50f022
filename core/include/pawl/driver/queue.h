/* The one list behind ready tasks and every wait. Call these with interrupts masked.

   `next` chains all waiters in order. Waiters of one priority form a group, within which `previous`
   is circular: a group's first waiter points at its last. So a push steps over whole groups, and
   its cost depends on the number of distinct priorities alone. */
#pragma once

#include <pawl/driver/waiter.h>
#include <pawl/port/port.h>

PAWL_BEGIN_DECLS

PAWL_ALWAYS_INLINE void pawl_queue_start_group(pawl_waiter **link, pawl_waiter *waiter)
{
    waiter->next = *link;
    waiter->previous = waiter;
    *link = waiter;
}

/* The link to the group of that priority, or to where it would stand. */
static inline pawl_waiter **pawl_queue_group(pawl_queue *queue, unsigned priority)
{
    pawl_waiter **link = &queue->first;
    while (*link && (*link)->priority > priority) {
        link = &(*link)->previous->next;
    }
    return link;
}

/* A push onto a queue that is not empty. Most have one priority. */
void pawl_queue_join(pawl_queue *queue, pawl_waiter *waiter);

PAWL_ALWAYS_INLINE void pawl_queue_push(pawl_queue *queue, pawl_waiter *waiter)
{
    if (PAWL_LIKELY(!queue->first)) {
        pawl_queue_start_group(&queue->first, waiter);
    } else {
        pawl_queue_join(queue, waiter);
    }
}

/* Whether a newcomer would go to the head of the queue, and so may be served without barging. */
static inline bool pawl_would_lead(const pawl_queue *queue, const pawl_waiter *newcomer)
{
    return !queue->first || queue->first->priority < newcomer->priority;
}

/* Ahead of its equals. */
static inline void pawl_queue_push_first(pawl_queue *queue, pawl_waiter *waiter)
{
    pawl_waiter **link = pawl_queue_group(queue, waiter->priority);
    pawl_waiter *group = *link;
    pawl_queue_start_group(link, waiter);
    if (group && group->priority == waiter->priority) {
        waiter->previous = group->previous;
        group->previous = waiter;
    }
}

/* Moves the first waiter, which must exist, behind its equals. */
PAWL_ALWAYS_INLINE void pawl_queue_rotate(pawl_queue *queue)
{
    pawl_waiter *first = queue->first;
    pawl_waiter *last = first->previous;
    pawl_waiter *rest = last->next;
    /* In this order, one that has no equals ends up where it was. */
    last->next = first;
    queue->first = first->next;
    first->next = rest;
}

/* Null if the queue is empty. */
PAWL_ALWAYS_INLINE pawl_waiter *pawl_queue_pop(pawl_queue *queue)
{
    pawl_waiter *first = queue->first;
    if (first) {
        pawl_waiter *next = first->next;
        queue->first = next;
        if (next && first->previous != first) {
            next->previous = first->previous;
        }
    }
    return first;
}

/* Returns false if the waiter is not on this queue. That can be told without a search, as only a
   queued waiter is a group's first, or else the `next` of its `previous`. */
bool pawl_queue_remove(pawl_queue *queue, pawl_waiter *waiter);

PAWL_END_DECLS
