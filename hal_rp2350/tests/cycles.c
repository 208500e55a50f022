/* The cycle clock keeps time through its wraps, with and without a timer pending. */
#include <pawl/pawl.h>
#include <pawl_rp2350.h>

#include <stdio.h>

static pawl_clock cycles, millis;

/* To 5 parts in a million: each pause of the harness stops one timer just before the other. */
static bool agree(pawl_tick start, pawl_instant began, uint64_t least_us)
{
    const uint64_t count = pawl_ticks_between(start, pawl_clock_now(&cycles));
    const uint64_t measured_us = pawl_clock_duration_of(&cycles, count).us;
    const uint64_t slack_us = least_us / 200000;
    return measured_us >= least_us &&
           pawl_elapsed(began).us + slack_us - measured_us < 2 * slack_us;
}

PAWL_TASK(sleeper, {
    pawl_tick start;
    pawl_instant began;
})
{
    PAWL_AWAIT(pawl_clock_sleep(&cycles, 1));
    PAWL_ASSERT(pawl_idle_depth() == PAWL_ANY_DEPTH);

    pawl_clock_acquire(&cycles);
    self->began = pawl_now();
    self->start = pawl_clock_now(&cycles);
    PAWL_AWAIT(pawl_clock_sleep(&millis, 60000));
    PAWL_ASSERT(agree(self->start, self->began, 60000000));
    PAWL_AWAIT(pawl_sleep(pawl_seconds(61)));
    PAWL_ASSERT(agree(self->start, self->began, 120000000));
    puts("agreed");
#ifdef HANGS
    PAWL_AWAIT(pawl_clock_sleep(&cycles, PAWL_NEVER_TICKS));
#endif
    pawl_clock_release(&cycles);
}
PAWL_END

int main(void)
{
    cycles = pawl_rp2350_cycle_clock(5);
    millis = pawl_clock_at_rate(&cycles, 1000);
    pawl_spawn(sleeper, 1);
    pawl_run();
}
