/* The simulator may look at firmware in the middle of an inlined gap, and take the interrupt that
   the gap was about to. */
#include <pawl/pawl.h>

static volatile unsigned served;

static void serve(void)
{
    served++;
}

int main(void)
{
    pawl_irq_attach(0, serve, 1);
    pawl_irq_enable(0);
    for (unsigned turn = 1; turn <= 10000; turn++) {
        const uint32_t state = pawl_critical_enter();
        pawl_irq_pend(0);
        for (volatile unsigned delay = 0; delay < turn % 7; delay++) {
        }
        pawl_critical_gap(state);
        PAWL_ASSERT(served == turn);
        pawl_critical_exit(state);
    }
}
