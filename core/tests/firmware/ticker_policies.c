/* What each policy does after a stall of two and a half periods, and what it counts. */
#include "support.h"

PAWL_TASK(stalled, {
    pawl_missed_ticks policy;
    const unsigned *ticks_ms;
    pawl_ticker ticker;
    pawl_instant start;
    unsigned tick;
})
{
    self->ticker = pawl_ticker_with(pawl_ms(10), self->policy);
    self->start = self->ticker.last;
    PAWL_AWAIT(pawl_ticker_next(&self->ticker));
    PAWL_ASSERT(self->ticker.missed == 0);
    pawl_work(pawl_ms(25));
    for (; self->tick < 3; self->tick++) {
        PAWL_AWAIT(pawl_ticker_next(&self->ticker));
        PAWL_ASSERT(on_time(pawl_after(self->start, pawl_ms(self->ticks_ms[self->tick]))));
    }
    PAWL_ASSERT(self->ticker.missed == 2);
}
PAWL_END

int main(void)
{
    static const unsigned ticks_ms[][3] = {
        [PAWL_CATCH_UP] = {35, 35, 40}, [PAWL_SKIP] = {35, 40, 50}, [PAWL_DELAY] = {35, 45, 55}};
    for (pawl_missed_ticks policy = PAWL_CATCH_UP; policy <= PAWL_DELAY; policy++) {
        pawl_spawn(stalled, 0, .policy = policy, .ticks_ms = ticks_ms[policy]);
        pawl_run();
    }
}
