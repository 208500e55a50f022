/* Two chained 16-bit counters make a 32-bit clock. A carry between the read of one half and the
   read of the other gives a time that is out by a whole turn of the low half.

   https://github.com/RIOT-OS/RIOT/commit/efbd5518f6677feae5b454f1a6f4e93f0dbec5f2

   Finding: assert */
#include <pawl/pawl.h>
#include <pawl/test.h>

enum { START_TICKS = 0xfffe, TICKS = 3 };

static volatile uint16_t counter_low = START_TICKS;
static volatile uint16_t counter_high;
static volatile uint32_t true_time = START_TICKS; /* Only the test can see this. */

static void hardware_tick(void)
{
    true_time++;
    if (++counter_low == 0) {
        counter_high++;
    }
}

static uint32_t read_halves(void)
{
    const uint32_t high = counter_high;
    const uint32_t low = counter_low;
    return high << 16 | low;
}

static uint32_t read_clock(void)
{
    uint32_t time = read_halves();
#ifndef BROKEN
    while (time != read_halves()) {
        time = read_halves();
    }
#endif
    return time;
}

int main(void)
{
    pawl_test_event(hardware_tick, TICKS);

    const uint32_t before = true_time;
    const uint32_t time = read_clock();
    const uint32_t after = true_time;
    PAWL_ASSERT(before <= time && time <= after);
    return 0;
}
