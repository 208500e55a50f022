#include <pawl/driver/claim.h>
#include <pawl/port/port.h>

void pawl_irq_claim(unsigned line, void (*handler)(void), unsigned priority, const pawl_site *site)
{
    static pawl_claim claims[PAWL_PORT_LINE_COUNT];

    PAWL_REQUIRE_LINE(line);
    PAWL_REQUIRE(handler, "an interrupt line needs a handler");
    PAWL_REQUIRE(priority >= PAWL_IRQ_PRIORITY_MIN && priority <= PAWL_IRQ_PRIORITY_MAX,
                 "an interrupt's priority runs from 1 to 7");
    PAWL_REQUIRE(priority <= PAWL_PORT_PRIORITY_MAX, "this chip has no such interrupt priority");
    if (PAWL_CHECKED) {
        pawl_claim_take(&claims[line], "this interrupt line is already attached", site);
    }
    pawl_port_irq_attach(line, handler, priority);
}

void(pawl_irq_attach)(unsigned line, void (*handler)(void), unsigned priority)
{
    pawl_irq_claim(line, handler, priority, NULL);
}

unsigned pawl_irq_line(unsigned irq)
{
    return pawl_port_line_of(irq);
}

void pawl_wait_for_interrupt(void)
{
    const uint32_t state = pawl_critical_enter();
    pawl_port_sleep();
    pawl_critical_exit(state);
}
