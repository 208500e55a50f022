/* Every interrupt of the firmware's and of the drivers' enters here, to be traced and metered. */
#include "board.h"

#include <pawl/trace.h>

static pawl_vector handlers[PAWL_PORT_IRQ_COUNT] = {
    [IRQ_ALARM] = pawl_clock_alarm_interrupt,
    [IRQ_PINS] = pawl_soft_pins_interrupt,
    [IRQ_UART_RECEIVE] = pawl_board_uart_receive_interrupt,
    [IRQ_UART_TRANSMIT] = pawl_board_uart_transmit_interrupt,
};

void pawl_board_interrupts_start(void)
{
    for (unsigned irq = 0; irq < PAWL_PORT_IRQ_COUNT; irq++) {
        pawl_nvic_set_priority(irq, PAWL_IRQ_PRIORITY_MAX);
        if (handlers[irq]) {
            pawl_nvic_write(PAWL_NVIC_ENABLE, irq);
        }
    }
}

void pawl_port_irq_attach(unsigned line, void (*handler)(void), unsigned priority)
{
    handlers[PAWL_PORT_FIRST_IRQ + line] = handler;
    pawl_nvic_set_priority(PAWL_PORT_FIRST_IRQ + line, priority);
}

void pawl_board_interrupt_vector(void)
{
    const unsigned irq = pawl_active_vector() - PAWL_SYSTEM_VECTORS;
    const unsigned line = irq - PAWL_PORT_FIRST_IRQ;
    PAWL_REQUIRE(handlers[irq], "an enabled interrupt line is pending, but has no handler");
    if (line < PAWL_PORT_LINE_COUNT) {
        pawl_set_primask(1);
        pawl_trace_record(PAWL_EVENT_IRQ, line, 0);
        pawl_set_primask(0);
    }
    const pawl_meter_context preempted = pawl_meter_enter_handler(irq);
    handlers[irq]();
    pawl_meter_leave_handler(preempted);
}

static bool preempts(unsigned irq, unsigned vector)
{
    return pawl_nvic_read(PAWL_NVIC_ENABLE, irq) &&
           (vector < PAWL_SYSTEM_VECTORS ||
            PAWL_NVIC_PRIORITY[irq] < PAWL_NVIC_PRIORITY[vector - PAWL_SYSTEM_VECTORS]);
}

bool pawl_board_interrupt_due(void)
{
    for (unsigned word = 0; word * 32 < PAWL_PORT_IRQ_COUNT; word++) {
        for (uint32_t pending = PAWL_NVIC_PENDING[word]; pending; pending &= pending - 1) {
            const unsigned irq = word * 32 + (unsigned)__builtin_ctz(pending);
            if (irq != IRQ_HARNESS && preempts(irq, pawl_active_vector())) {
                return true;
            }
        }
    }
    return false;
}

bool pawl_board_preemptible(unsigned vector)
{
    for (unsigned line = 0; line < PAWL_PORT_LINE_COUNT; line++) {
        if (preempts(PAWL_PORT_FIRST_IRQ + line, vector)) {
            return true;
        }
    }
    return false;
}

bool pawl_harness_line_pending(unsigned line)
{
    return pawl_nvic_read(PAWL_NVIC_PENDING, PAWL_PORT_FIRST_IRQ + line);
}

void pawl_harness_pend_pins(void)
{
    pawl_nvic_write(PAWL_NVIC_PENDING, IRQ_PINS);
}
