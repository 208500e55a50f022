/* Modelled hardware moves while interrupts are masked, and no handler preempts it. */
#include <pawl/pawl.h>
#include <pawl/test.h>

static volatile unsigned ticks, handled;
static volatile bool ticking;

static void tick(void)
{
    PAWL_ASSERT(!ticking);
    ticking = true;
    pawl_irq_pend(0);
    ticks++;
    ticking = false;
}

static void handler(void)
{
    PAWL_ASSERT(!ticking);
    handled++;
}

int main(void)
{
    pawl_irq_attach(0, handler, PAWL_IRQ_PRIORITY_MAX);
    pawl_irq_enable(0);

    const uint32_t state = pawl_critical_enter();
    pawl_test_event(tick, 10);
    while (ticks < 10) {
    }
    PAWL_ASSERT(handled == 0);
    pawl_critical_exit(state);
    PAWL_ASSERT(handled == 1);

    pawl_test_event(tick, 100);
    while (ticks < 110) {
    }
    PAWL_ASSERT(handled > 1);
}
