/* A period that does not drift. A ticker belongs to one task. */
#pragma once

#include <pawl/timer.h>

PAWL_BEGIN_DECLS

/* What to do when the task comes to wait for a tick that has already passed. Each policy gives that
   tick at once, and they differ in the ticks after it. */
typedef enum {
    PAWL_CATCH_UP, /* Every tick comes, back to back until the ticker is on time again. */
    PAWL_SKIP,     /* The other ticks that have passed are dropped, and the phase is kept. */
    PAWL_DELAY,    /* They are dropped, and the period starts afresh. */
} pawl_missed_ticks;

typedef struct {
    pawl_instant last;
    pawl_duration period;
    uint32_t missed; /* Ticks that had passed before the task waited for them. It saturates. */
    pawl_missed_ticks policy;
    bool is_owed; /* `last` went to a branch of a select that did not win. */
} pawl_ticker;

/* As pawl_now, but a search knows that the firmware itself learns nothing from it. */
pawl_instant pawl_ticker_origin(void);

/* A ticker whose first tick is one period from now. */
static inline pawl_ticker pawl_ticker_with(pawl_duration period, pawl_missed_ticks policy)
{
    return (pawl_ticker)PAWL_BRACED(.last = pawl_ticker_origin(), .period = period,
                                    .policy = policy);
}

static inline pawl_ticker pawl_ticker_every(pawl_duration period)
{
    return pawl_ticker_with(period, PAWL_CATCH_UP);
}

/* Awaitable: sleeps until the next tick. A tick that loses a select stays to be waited for. */
#define pawl_ticker_next(ticker) (pawl_ticker_next_start(PAWL_WAITER, ticker), PAWL_ASLEEP)

void pawl_ticker_next_start(pawl_waiter *waiter, pawl_ticker *ticker);

/* Moves `last` on to the next tick, as seen at `now`. */
void pawl_ticker_advance(pawl_ticker *ticker, pawl_instant now);

/* Makes `last` the tick that the waiter is to sleep for. */
void pawl_ticker_take(pawl_waiter *waiter, pawl_ticker *ticker, pawl_instant now);

PAWL_END_DECLS
