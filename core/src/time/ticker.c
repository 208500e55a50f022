#include "../sched/branches.h"

#include <pawl/driver/wait.h>
#include <pawl/ticker.h>

pawl_instant pawl_ticker_origin(void)
{
    return pawl_port_now();
}

PAWL_NOINLINE static void note_late(pawl_ticker *ticker, pawl_instant now)
{
    const uint64_t late_us = now.us - ticker->last.us;
    const uint64_t dropped =
        ticker->policy == PAWL_CATCH_UP ? 0 : (late_us - 1) / ticker->period.us;
    ticker->missed =
        dropped < UINT32_MAX - ticker->missed ? ticker->missed + (uint32_t)dropped + 1 : UINT32_MAX;
    ticker->last.us =
        ticker->policy == PAWL_DELAY ? now.us : ticker->last.us + dropped * ticker->period.us;
}

PAWL_HOT void pawl_ticker_advance(pawl_ticker *ticker, pawl_instant now)
{
    PAWL_REQUIRE(ticker->period.us > 0, "a ticker needs a period; see pawl_ticker_every");
    ticker->last = pawl_after(ticker->last, ticker->period);
    if (PAWL_UNLIKELY(ticker->last.us < now.us)) {
        note_late(ticker, now);
    }
}

PAWL_INLINE void take(pawl_ticker *ticker, pawl_instant now)
{
    if (PAWL_UNLIKELY(ticker->is_owed)) {
        ticker->is_owed = false;
    } else {
        pawl_ticker_advance(ticker, now);
    }
}

void pawl_ticker_take(pawl_waiter *waiter, pawl_ticker *ticker, pawl_instant now)
{
    take(ticker, now);
    /* An async function that is cancelled loses its tick, along with all else that it has done. */
    unsigned index;
    pawl_group *group = pawl_group_awaiting(waiter, &index);
    if (group) {
        pawl_require_lasting(ticker);
        ticker->is_owed = true;
        group->ticks |= (uint8_t)(1U << index);
        pawl_branch_at(group, index)->unconfirmed = &ticker->is_owed;
    }
}

PAWL_NOINLINE static void next_in_race(pawl_waiter *waiter, pawl_ticker *ticker)
{
    pawl_ticker_take(waiter, ticker, pawl_port_now());
    pawl_sleep_until_start(waiter, ticker->last);
}

PAWL_HOT void pawl_ticker_next_start(pawl_waiter *waiter, pawl_ticker *ticker)
{
    if (PAWL_UNLIKELY(pawl_is_raced(waiter))) {
        next_in_race(waiter, ticker);
    } else {
        take(ticker, pawl_port_now());
        pawl_sleep_unraced(waiter, ticker->last);
    }
}
