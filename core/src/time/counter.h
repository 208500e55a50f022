/* The clocks' side of a counter, in the counter's own ticks. Call these inside pawl_critical_enter,
   which gave `state`. */
#pragma once

#include <pawl/driver/counter.h>

void pawl_counter_acquire(pawl_counter *counter);

/* Also brings the hardware up to date with the timers. */
void pawl_counter_release(pawl_counter *counter, uint32_t state);

uint64_t pawl_counter_read(pawl_counter *counter);

/* A timer is a task's waiter, or a pawl_clock_callback's, which has no executor. It `is_asleep`
   while it is set. Call these two between an acquire and a release. */
void pawl_counter_set(pawl_counter *counter, pawl_waiter *timer, uint64_t deadline, uint32_t state);

/* Returns whether it was set. */
bool pawl_counter_unset(pawl_counter *counter, pawl_waiter *timer, uint32_t state);
