/* The interrupt controller. A handler is a nested call, as it is on the chip's one stack. */
#include "sim.h"

#include <pawl/trace.h>

enum { HARDWARE_LEVEL = UINT8_MAX };

static struct {
    uint64_t pending; /* A bit for each line. */
    uint64_t enabled;
    void (*handlers[PAWL_PORT_LINE_COUNT])(void);
    uint8_t priorities[PAWL_PORT_LINE_COUNT];
} nvic;

static uint64_t bit_of(unsigned line)
{
    PAWL_REQUIRE(line < PAWL_PORT_LINE_COUNT, "this target has no such interrupt line");
    return UINT64_C(1) << line;
}

static unsigned priority_of(unsigned line)
{
    /* A line without a handler must come due, so that it can be reported. */
    return nvic.handlers[line] ? nvic.priorities[line] : PAWL_IRQ_PRIORITY_MAX;
}

/* The one of these lines that would preempt the running code first, or -1. */
__attribute__((noinline)) static int most_urgent(uint64_t lines)
{
    int best = -1;
    unsigned best_priority = pawl_sim.level;
    for (; lines; lines &= lines - 1) {
        const int line = __builtin_ctzll(lines);
        if (priority_of((unsigned)line) > best_priority) {
            best = line;
            best_priority = priority_of((unsigned)line);
        }
    }
    return best;
}

static bool device_due(void)
{
    return pawl_sim.pending_devices && pawl_sim.level < PAWL_IRQ_PRIORITY_MAX;
}

static inline void reconsider(void)
{
    const uint64_t lines = nvic.pending & nvic.enabled;
    pawl_sim.interrupt_due = device_due() || (lines && most_urgent(lines) >= 0);
}

static void serve_devices(void)
{
    const unsigned devices = pawl_sim.pending_devices;
    pawl_sim.pending_devices = 0;
    pawl_sim.level = PAWL_IRQ_PRIORITY_MAX;
    pawl_sim.interrupt_due = false;
    if (devices & PAWL_SIM_ALARM) {
        pawl_alarm_rang();
    }
    if (devices == PAWL_SIM_ALARM) {
        return;
    }
    if (devices & PAWL_SIM_PINS) {
        pawl_soft_pins_interrupt();
    }
    if (devices & PAWL_SIM_UART_RECEIVE) {
        pawl_uart_ready(PAWL_UART_RECEIVE);
    }
    if (devices & PAWL_SIM_UART_TRANSMIT) {
        pawl_uart_ready(PAWL_UART_TRANSMIT);
    }
}

__attribute__((noinline)) static void serve_line(unsigned line)
{
    PAWL_REQUIRE(nvic.handlers[line], "an enabled interrupt line is pending, but has no handler");
    nvic.pending &= ~bit_of(line);
    pawl_sim.level = nvic.priorities[line];
    reconsider();
    pawl_trace_record(PAWL_EVENT_IRQ, line, 0);
    nvic.handlers[line]();
}

void pawl_sim_take_interrupts(void)
{
    const uint8_t preempted_level = pawl_sim.level;
    do {
        if (device_due()) {
            serve_devices();
        } else {
            serve_line((unsigned)most_urgent(nvic.pending & nvic.enabled));
        }
        pawl_sim.level = preempted_level;
        reconsider();
    } while (pawl_sim.interrupt_due && !pawl_sim.masked);
}

void pawl_harness_pend_pins(void)
{
    pawl_sim_raise(PAWL_SIM_PINS);
}

bool pawl_harness_line_pending(unsigned line)
{
    return nvic.pending & bit_of(line);
}

bool pawl_sim_preemptible(void)
{
    return pawl_chance_sources || (!pawl_sim.masked && most_urgent(nvic.enabled) >= 0);
}

static void run_hardware(void (*event)(void))
{
    const uint8_t preempted_level = pawl_sim.level;
    pawl_sim.level = HARDWARE_LEVEL;
    reconsider();
    event();
    pawl_sim.level = preempted_level;
}

bool pawl_sim_fire(void)
{
    pawl_firing firing;
    if (pawl_sim.level == HARDWARE_LEVEL || !pawl_chance_take(&firing)) {
        return false;
    }
    if (firing.event) {
        run_hardware(firing.event);
    } else {
        nvic.pending |= bit_of(firing.line);
    }
    reconsider();
    return true;
}

uint32_t pawl_critical_enter(void)
{
    const bool was_masked = pawl_sim.masked;
    pawl_port_mask();
    return was_masked;
}

void pawl_critical_exit(uint32_t state)
{
    if (state) {
        pawl_port_mask();
    } else {
        pawl_port_unmask();
    }
}

static void take_what_is_due(void)
{
    reconsider();
    pawl_critical_exit(pawl_sim.masked);
}

void pawl_port_irq_attach(unsigned line, void (*handler)(void), unsigned priority)
{
    nvic.handlers[line] = handler;
    nvic.priorities[line] = (uint8_t)priority;
    take_what_is_due();
}

void pawl_irq_enable(unsigned line)
{
    nvic.enabled |= bit_of(line);
    take_what_is_due();
}

void pawl_irq_disable(unsigned line)
{
    nvic.enabled &= ~bit_of(line);
    reconsider();
}

void pawl_irq_pend(unsigned line)
{
    nvic.pending |= bit_of(line);
    take_what_is_due();
}
