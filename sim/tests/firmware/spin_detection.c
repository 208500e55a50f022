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

/* The only state that changes is one word among zeros. */
static volatile uint64_t sparse[64];

__attribute__((noinline)) static bool counts_on(unsigned place)
{
    sparse[place] = (sparse[place] + 1) % 10000;
    return sparse[place];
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

    for (unsigned place = 0; place < 64; place++) {
        pawl_work(pawl_us(1)); /* So that a probe comes soon. */
        while (counts_on(place)) {
        }
    }
    PAWL_ASSERT(pawl_now().us == 500064);
}
