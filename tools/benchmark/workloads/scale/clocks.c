/* Each of SIZE tasks sleeps ten times, on a clock that is derived from a 16-bit counter. */
#include <pawl/pawl.h>

enum { ROUNDS = 10 };

PAWL_SOFT_COUNTER(crystal, .bits = 16, .hertz = 32768);

static pawl_clock rtc, millis;
static unsigned sleeps;

PAWL_TASK_POOL(sleeper, SIZE, { unsigned ticks, round; })
{
    for (; self->round < ROUNDS; self->round++, sleeps++) {
        PAWL_AWAIT(pawl_clock_sleep(&millis, self->ticks));
    }
}
PAWL_END

int main(void)
{
    rtc = pawl_soft_counter_attach(crystal, 0, 5);
    millis = pawl_clock_at_rate(&rtc, 1000);
    for (unsigned i = 0; i < SIZE; i++) {
        pawl_spawn(sleeper, 1, .ticks = 1000 + 7 * i);
    }
    pawl_run();
    return sleeps != SIZE * ROUNDS;
}
