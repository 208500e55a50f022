/* A line that is disabled or masked stays pending, and is taken once. */
#include "support.h"

static void handler(void)
{
    note('i');
}

static void masking_handler(void)
{
    const uint32_t state = pawl_critical_enter();
    pawl_irq_pend(0);
    note('m');
    pawl_critical_exit(state);
    note('u');
}

static void a_line_starts_disabled(void)
{
    pawl_irq_attach(0, handler, PAWL_IRQ_PRIORITY_MAX);
    pawl_irq_pend(0);
    pawl_irq_pend(0);
    PAWL_ASSERT(noted(""));
    pawl_irq_enable(0);
    PAWL_ASSERT(noted("i"));
}

static void critical_sections_nest(void)
{
    const uint32_t outer = pawl_critical_enter();
    const uint32_t inner = pawl_critical_enter();
    pawl_irq_pend(0);
    pawl_critical_exit(inner);
    note('-');
    pawl_critical_exit(outer);
    PAWL_ASSERT(noted("-i"));
}

static void disabling_holds_back_a_pending_line(void)
{
    const uint32_t state = pawl_critical_enter();
    pawl_irq_pend(0);
    pawl_irq_disable(0);
    pawl_critical_exit(state);
    note('-');
    pawl_irq_enable(0);
    PAWL_ASSERT(noted("-i"));
}

static void a_handler_can_mask(void)
{
    start_line(1, masking_handler, 1);
    pawl_irq_pend(1);
    PAWL_ASSERT(noted("miu"));
}

static void a_pending_line_ends_a_masked_wait(void)
{
    uint32_t state = pawl_critical_enter();
    pawl_irq_pend(0);
    pawl_wait_for_interrupt();
    note('w');
    pawl_critical_exit(state);
    PAWL_ASSERT(noted("wi"));

    state = pawl_critical_enter();
    pawl_test_irq(0, 1);
    pawl_wait_for_interrupt();
    note('w');
    pawl_critical_exit(state);
    PAWL_ASSERT(noted("wi"));
}

int main(void)
{
    a_line_starts_disabled();
    critical_sections_nest();
    disabling_holds_back_a_pending_line();
    a_handler_can_mask();
    a_pending_line_ends_a_masked_wait();
}
