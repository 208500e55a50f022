/* Ticks fall on whole periods from the start, however long the task works or stalls. */
#include "support.h"

enum { PERIOD_US = 2003 };

static pawl_instant start;

static pawl_instant tick_time(unsigned tick)
{
    return pawl_after(start, pawl_times(pawl_us(PERIOD_US), tick));
}

PAWL_TASK(metronome, {
    pawl_ticker ticker;
    unsigned tick;
    pawl_instant stall_end;
})
{
    start = pawl_now();
    self->ticker = pawl_ticker_every(pawl_us(PERIOD_US));
    for (self->tick = 1; self->tick <= 100; self->tick++) {
        PAWL_AWAIT(pawl_ticker_next(&self->ticker));
        PAWL_ASSERT(on_time(tick_time(self->tick)));
        pawl_work(pawl_us(50));
    }

    self->stall_end = pawl_after(tick_time(103), pawl_us(100));
    PAWL_AWAIT(pawl_sleep_until(self->stall_end));
    for (; self->tick <= 103; self->tick++) {
        PAWL_AWAIT(pawl_ticker_next(&self->ticker));
        PAWL_ASSERT(on_time(self->stall_end));
    }
    PAWL_AWAIT(pawl_ticker_next(&self->ticker));
    PAWL_ASSERT(on_time(tick_time(104)));
    note('.');
}
PAWL_END

int main(void)
{
    pawl_spawn(metronome, 1);
    pawl_run();
    PAWL_ASSERT(noted("."));
}
