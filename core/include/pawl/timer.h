/* Sleeping. Any number of tasks may sleep. They wake in deadline order, equal deadlines in the
   order in which they were set, and never early. A sleep always suspends, even if its deadline has
   passed, so a late task cannot shut out its equals. Cancelling a sleep leaves no trace. */
#pragma once

#include <pawl/driver/waiter.h>
#include <pawl/time.h>

PAWL_BEGIN_DECLS

/* Awaitable: sleeps for a pawl_duration. */
#define pawl_sleep(duration) (pawl_sleep_start(PAWL_WAITER, duration), PAWL_ASLEEP)

/* Awaitable: sleeps until a pawl_instant. */
#define pawl_sleep_until(deadline) (pawl_sleep_until_start(PAWL_WAITER, deadline), PAWL_ASLEEP)

pawl_instant pawl_sleep_end(pawl_duration duration);
void pawl_sleep_start(pawl_waiter *waiter, pawl_duration duration);
void pawl_sleep_until_start(pawl_waiter *waiter, pawl_instant deadline);

PAWL_END_DECLS
