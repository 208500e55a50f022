/* A loop that waits moves the clock to its end and no further. One that computes takes no time. */
#include <pawl/pawl.h>

static volatile uint32_t state = 1;

static void compute(unsigned turns)
{
    while (turns--) {
        state = state * 1664525 + 1013904223;
    }
}

static void delay(pawl_duration duration)
{
    const pawl_instant start = pawl_now();
    while (pawl_elapsed(start).us < duration.us) {
    }
}

int main(void)
{
    compute(3000000);
    for (unsigned i = 0; i < 1000; i++) {
        PAWL_ASSERT(pawl_now().us == 0);
    }

    delay(pawl_ms(500));
    PAWL_ASSERT(pawl_now().us == 500000);

    compute(3000000);
    PAWL_ASSERT(pawl_now().us == 500000);
}
