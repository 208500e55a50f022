#include "branches.h"

#include <pawl/ticker.h>
#include <pawl/wait.h>

void pawl_ticker_advance(pawl_ticker *ticker, pawl_instant now)
{
    PAWL_REQUIRE(ticker->period.us > 0, "a ticker needs a period; see pawl_ticker_every");
    ticker->last = pawl_after(ticker->last, ticker->period);
    if (ticker->last.us >= now.us) {
        return;
    }
    const uint64_t late_us = now.us - ticker->last.us;
    const uint64_t dropped =
        ticker->policy == PAWL_CATCH_UP ? 0 : (late_us - 1) / ticker->period.us;
    ticker->missed =
        dropped < UINT32_MAX - ticker->missed ? ticker->missed + (uint32_t)dropped + 1 : UINT32_MAX;
    ticker->last.us =
        ticker->policy == PAWL_DELAY ? now.us : ticker->last.us + dropped * ticker->period.us;
}

void pawl_ticker_take(pawl_waiter *waiter, pawl_ticker *ticker, pawl_instant now)
{
    if (!ticker->is_owed) {
        pawl_ticker_advance(ticker, now);
    }
    /* An async function that is cancelled loses its tick, along with all else that it has done. */
    ticker->is_owed = pawl_is_plain_branch((pawl_task *)waiter);
    if (ticker->is_owed) {
        pawl_require_lasting(ticker);
        ((pawl_branch *)waiter)->unconfirmed = &ticker->is_owed;
    }
}

PAWL_NOINLINE static void next_in_general(pawl_waiter *waiter, pawl_ticker *ticker)
{
    pawl_ticker_take(waiter, ticker, pawl_port_now());
    pawl_sleep_until_start(waiter, ticker->last);
}

PAWL_HOT void pawl_ticker_next_start(pawl_waiter *waiter, pawl_ticker *ticker)
{
    const pawl_instant next = {ticker->last.us + ticker->period.us};
    const bool is_ahead = next.us > ticker->last.us && next.us > pawl_port_now().us;
    const bool involves_select =
        pawl_is_branch(waiter) || (PAWL_MAY_USE(pawl_select_granted) && ticker->is_owed);
    if (PAWL_UNLIKELY(!is_ahead || involves_select)) {
        next_in_general(waiter, ticker);
    } else {
        ticker->last = next;
        pawl_sleep_until_start(waiter, next);
    }
}
