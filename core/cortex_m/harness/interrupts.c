/* The vector table under the harness. The firmware's and the drivers' interrupts all enter at one
   place, to be traced. */
#include <pawl/harness/trace.h>
#include <pawl/port/scheduler.h>
#include <pawl_board.h>

void pawl_device_start_interrupts(void)
{
    for (unsigned irq = 0; irq < PAWL_PORT_IRQ_COUNT; irq++) {
        pawl_nvic_set_priority(irq, PAWL_IRQ_PRIORITY_MAX);
        if (pawl_board_handlers[irq]) {
            pawl_nvic_write(PAWL_NVIC_ENABLE, irq);
        }
    }
}

/* For each interrupt that the firmware has attached, its line plus one. */
static uint8_t attached[PAWL_PORT_IRQ_COUNT];

void pawl_port_irq_attach(unsigned line, void (*handler)(void), unsigned priority)
{
    const unsigned irq = PAWL_IRQ_OF(line);
    PAWL_REQUIRE(!pawl_board_handlers[irq] && irq != PAWL_BOARD_HARNESS_IRQ,
                 "one of Pawl's own drivers has this interrupt");
    attached[irq] = (uint8_t)(line + 1);
    pawl_board_handlers[irq] = handler;
    pawl_nvic_set_priority(irq, priority);
}

static void enter_interrupt(void)
{
    const unsigned irq = pawl_active_vector() - PAWL_SYSTEM_VECTORS;

    PAWL_REQUIRE(pawl_board_handlers[irq],
                 "an enabled interrupt line is pending, but has no handler");
    if (attached[irq]) {
        pawl_set_primask(1);
        pawl_trace_record(PAWL_EVENT_IRQ, attached[irq] - 1U, 0);
        pawl_set_primask(0);
    }
    pawl_board_run_handler(irq);
}

static bool preempts(unsigned irq, unsigned vector)
{
    return pawl_nvic_read(PAWL_NVIC_ENABLE, irq) &&
           (vector < PAWL_SYSTEM_VECTORS ||
            PAWL_NVIC_PRIORITY[irq] < PAWL_NVIC_PRIORITY[vector - PAWL_SYSTEM_VECTORS]);
}

bool pawl_device_interrupt_due(void)
{
    if (PAWL_ICSR & PAWL_ICSR_PEND_SWITCH && !pawl_port_in_handler()) {
        return true;
    }
    for (unsigned word = 0; word * 32 < PAWL_PORT_IRQ_COUNT; word++) {
        for (uint32_t pending = PAWL_NVIC_PENDING[word]; pending; pending &= pending - 1) {
            const unsigned irq = word * 32 + (unsigned)__builtin_ctz(pending);
            if (irq != PAWL_BOARD_HARNESS_IRQ && preempts(irq, pawl_active_vector())) {
                return true;
            }
        }
    }
    return false;
}

bool pawl_device_preemptible(unsigned vector)
{
    for (unsigned irq = 0; irq < PAWL_PORT_IRQ_COUNT; irq++) {
        if (attached[irq] && preempts(irq, vector)) {
            return true;
        }
    }
    return pawl_cpu.threads && vector < PAWL_SYSTEM_VECTORS;
}

bool pawl_harness_line_pending(unsigned line)
{
    return pawl_nvic_read(PAWL_NVIC_PENDING, PAWL_IRQ_OF(line));
}

/* Or they would pull in the threads. */
#pragma weak SVC_Handler
#pragma weak PendSV_Handler

#pragma GCC diagnostic ignored "-Woverride-init"
__attribute__((section(".vectors"), used)) const pawl_vector pawl_vectors[] = {
    (pawl_vector)pawl_stack_top,
    pawl_reset,
    pawl_device_nmi_vector,
    [3 ... PAWL_SYSTEM_VECTORS - 1] = pawl_fault_vector,
    PAWL_SYSTEM_HANDLER_VECTORS,
    [PAWL_IRQ_VECTOR(0)... PAWL_IRQ_VECTOR(PAWL_BOARD_HARNESS_IRQ - 1)] = enter_interrupt,
    [PAWL_IRQ_VECTOR(PAWL_BOARD_HARNESS_IRQ)] = pawl_device_harness_vector,
    [PAWL_IRQ_VECTOR(PAWL_BOARD_HARNESS_IRQ + 1)... PAWL_IRQ_VECTOR(PAWL_PORT_IRQ_COUNT - 1)] =
        enter_interrupt,
};
