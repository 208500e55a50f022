/* An edit of a shared tree goes one node at a time, with a gap in the mask after each. Whoever
   preempts it and needs the tree finishes it first, so nobody waits for a less urgent context.

   Call these inside pawl_critical_enter, which gave `state`. All but the first need a settled tree,
   and the edits only begin: settle again to finish them. */
#pragma once

#include <pawl/detail/shared_timers.h>

PAWL_BEGIN_DECLS

void pawl_shared_timers_settle(pawl_shared_timers *timers, uint32_t state);

/* The earliest, or NULL. */
static inline pawl_waiter *pawl_shared_timers_first(const pawl_shared_timers *timers)
{
    return timers->root ? *timers->link : NULL;
}

void pawl_shared_timers_insert(pawl_shared_timers *timers, pawl_waiter *waiter, uint64_t deadline);

/* The tree need not hold it. */
void pawl_shared_timers_remove(pawl_shared_timers *timers, pawl_waiter *waiter);

/* The waiter is free at once. */
void pawl_shared_timers_remove_first(pawl_shared_timers *timers);

PAWL_END_DECLS
