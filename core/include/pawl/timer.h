/* Sleeping. Any number of tasks may sleep. They wake in deadline order, equal deadlines in the
   order in which they were set, and never early. A sleep always suspends, even if its deadline has
   passed, so a late task cannot shut out its equals. */
#pragma once

#include <pawl/time.h>
#include <pawl/waiter.h>

/* Awaitable: sleeps for a pawl_duration. */
#define pawl_sleep(duration) (pawl_sleep_start(PAWL_WAITER, duration), PAWL_SUSPENDED)

/* Awaitable: sleeps until a pawl_instant. */
#define pawl_sleep_until(deadline) (pawl_sleep_until_start(PAWL_WAITER, deadline), PAWL_SUSPENDED)

/* Ticks fall on whole periods from the start, however late the task is. After a stall the missed
   ticks come back to back. A ticker belongs to one task. */
typedef struct {
    pawl_instant last;
    pawl_duration period;
} pawl_ticker;

/* A ticker whose first tick is one period from now. */
static inline pawl_ticker pawl_ticker_every(pawl_duration period)
{
    return (pawl_ticker){.last = pawl_now(), .period = period};
}

/* Awaitable: sleeps until the next tick. */
#define pawl_ticker_next(ticker) (pawl_ticker_next_start(PAWL_WAITER, ticker), PAWL_SUSPENDED)

void pawl_sleep_start(pawl_waiter *waiter, pawl_duration duration);
void pawl_sleep_until_start(pawl_waiter *waiter, pawl_instant deadline);
void pawl_ticker_next_start(pawl_waiter *waiter, pawl_ticker *ticker);
