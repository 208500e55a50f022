/* The executors' side of sleeping. */
#pragma once

#include <pawl/wait.h>

/* Those that are started. Where none ever is, link-time optimisation drops all code for them. */
extern pawl_secondary_executor *pawl_secondary_executors;

/* Has the executor's timers looked at by `deadline`. Call it masked. */
static inline void pawl_alarm_request(pawl_executor *executor, pawl_instant deadline)
{
    if (pawl_secondary_executors && executor->doorbell) {
        pawl_secondary_executor *owner = (pawl_secondary_executor *)executor;
        owner->alarm_us = deadline.us < owner->alarm_us ? deadline.us : owner->alarm_us;
    }
    pawl_port_alarm_by(deadline);
}

/* Wakes the executor's tasks that are due, and asks for the alarm for the next. Entered and left
   masked, but it masks only for one wake at a time. */
void pawl_timers_expire(pawl_executor *executor);

/* Takes a sleeping waiter out of the tree. Called in its executor, and masked as above. */
void pawl_timers_cancel(pawl_waiter *waiter);

/* Does that, unmasked, for a waiter that sleeps on a counter. Null until a counter is attached. */
extern void (*pawl_counters_cancel)(pawl_waiter *waiter);

/* Has a share of the alarm beside the executors', and is told of each ring. Null until needed. */
extern void (*pawl_alarm_guest)(void);
