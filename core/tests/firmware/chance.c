/* <pawl/test.h>: every firing comes, none while masked, and choices cover their range. */
#include "support.h"

static volatile unsigned fired[2];

static void count_first(void)
{
    fired[0]++;
}

static void count_second(void)
{
    fired[1]++;
}

static void firings_come_while_asleep(void)
{
    pawl_test_irq(0, 20);
    pawl_test_irq(1, 30);
    pawl_test_irq(0, 5);
    pawl_test_irq(1, 0);
    for (bool done = false; !done;) {
        const uint32_t state = pawl_critical_enter();
        const unsigned before = fired[0] + fired[1];
        done = before == 55;
        if (!done) {
            pawl_wait_for_interrupt();
        }
        PAWL_ASSERT(fired[0] + fired[1] == before);
        pawl_critical_exit(state);
    }
    PAWL_ASSERT(fired[0] == 25 && fired[1] == 30);
}

static void firings_come_while_spinning(void)
{
    pawl_test_irq(0, 10);
    while (fired[0] < 35) {
    }
    pawl_work(pawl_ms(1));
    PAWL_ASSERT(fired[0] == 35);
}

static void choices_cover_their_range(void)
{
    unsigned seen = 0;
    for (unsigned i = 0; i < 200; i++) {
        PAWL_ASSERT(pawl_test_choose(1) == 0);
        seen |= 1U << pawl_test_choose(5);
    }
    PAWL_ASSERT(seen == 0x1F);
}

int main(void)
{
    start_line(0, count_first, 1);
    start_line(1, count_second, 2);
    firings_come_while_asleep();
    firings_come_while_spinning();
    choices_cover_their_range();
    pawl_test_irq(0, 1000); /* Those left when main returns are dropped. */
}
