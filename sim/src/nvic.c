/* The interrupt controller. A handler is a nested call, as it is on the chip's one stack.

   A priority is the NVIC's byte, of which less is more urgent. A level is the rank of a priority's
   group, which decides who preempts: from 1 for the least urgent, above the 0 of thread mode. */
#include "sim.h"

#include <pawl/harness/soft_io.h>
#include <pawl/harness/trace.h>
#include <pawl/port/scheduler.h>
#include <pawl/test.h>

enum { MACHINE_LINE_COUNT = 240 };
enum { LEVEL_COUNT = 128, DEVICE_PRIORITY = PAWL_NVIC_PRIORITY_OF(PAWL_IRQ_PRIORITY_MAX) };

static struct {
    uint64_t pending; /* A bit for each line. */
    uint64_t enabled;
    uint64_t active;
    uint8_t grouping;
    uint8_t base_priority;
    uint8_t masked_level, device_level; /* They follow from those two. */
    bool switch_pending;                /* As PendSV, below every line. */
    bool switch_active;
    void (*handlers[PAWL_PORT_LINE_COUNT])(void);
    uint8_t priorities[PAWL_PORT_LINE_COUNT];
} nvic = {.device_level = LEVEL_COUNT - DEVICE_PRIORITY / 2};

pawl_sim_core pawl_sim;
pawl_sim_thread_hooks pawl_sim_threads;
uint8_t pawl_sim_handler_flags = PAWL_SIM_NO_RESERVATION;

void pawl_sim_refuse_line(unsigned line)
{
    if (line < MACHINE_LINE_COUNT) {
        pawl_player_refuse("`sim` has 64 interrupt lines; the target `m33` has 240");
    }
}

static uint64_t bit_of(unsigned line)
{
    PAWL_REQUIRE_LINE(line);
    return UINT64_C(1) << line;
}

static uint8_t level_of(uint8_t priority)
{
    return (uint8_t)(LEVEL_COUNT - (priority >> 1 >> nvic.grouping << nvic.grouping));
}

/* What an interrupt must exceed. */
static uint8_t floor_level(void)
{
    return pawl_sim.level > nvic.masked_level ? pawl_sim.level : nvic.masked_level;
}

/* The one of these lines that would preempt the running code first, or -1. */
PAWL_NOINLINE static int most_urgent(uint64_t lines)
{
    int best = -1;
    for (; lines; lines &= lines - 1) {
        const int line = __builtin_ctzll(lines);
        best = best < 0 || nvic.priorities[line] < nvic.priorities[best] ? line : best;
    }
    return best >= 0 && level_of(nvic.priorities[best]) > floor_level() ? best : -1;
}

static bool device_due(void)
{
    return pawl_sim.pending_devices && nvic.device_level > floor_level();
}

static bool line_due(void)
{
    const uint64_t lines = nvic.pending & nvic.enabled;
    return lines && most_urgent(lines) >= 0;
}

static bool switch_due(void)
{
    return nvic.switch_pending && !nvic.switch_active && !pawl_sim.level && !nvic.base_priority;
}

static inline void reconsider(void)
{
    pawl_sim.interrupt_due = device_due() || line_due() || switch_due();
}

void pawl_sim_pend_switch(void)
{
    nvic.switch_pending = true;
    reconsider();
}

/* It ends when this thread is next chosen. Meanwhile another thread ends the switch. */
PAWL_NOINLINE static void serve_switch(void)
{
    nvic.switch_pending = false;
    nvic.switch_active = true;
    reconsider();
    pawl_sim_threads.switch_threads();
    nvic.switch_active = false;
    pawl_sim_handler_flags = PAWL_SIM_EVENT | PAWL_SIM_NO_RESERVATION;
}

void pawl_sim_switched(void)
{
    nvic.switch_active = false;
    reconsider();
    pawl_port_unmask();
}

bool pawl_sim_would_switch(void)
{
    return !pawl_sim.masked && !pawl_sim.level && !nvic.base_priority && !nvic.switch_pending &&
           !nvic.switch_active;
}

static void serve_devices(void)
{
    const unsigned devices = pawl_sim.pending_devices;
    pawl_sim.pending_devices = 0;
    pawl_sim.level = nvic.device_level;
    pawl_sim.interrupt_due = false;
    if (devices & 1u << PAWL_VIRTUAL_ALARM) {
        pawl_alarm_rang();
    }
    if (devices & 1u << PAWL_VIRTUAL_PINS) {
        pawl_soft_pins_interrupt();
    }
    if (devices & 1u << PAWL_VIRTUAL_UART_RECEIVE) {
        pawl_uart_ready(PAWL_UART_RECEIVE);
    }
    if (devices & 1u << PAWL_VIRTUAL_UART_TRANSMIT) {
        pawl_uart_ready(PAWL_UART_TRANSMIT);
    }
    if (devices & 1u << PAWL_VIRTUAL_IO) {
        pawl_soft_io_interrupt();
    }
}

PAWL_NOINLINE static void serve_line(unsigned line)
{
    PAWL_REQUIRE(nvic.handlers[line], "an enabled interrupt line is pending, but has no handler");
    nvic.pending &= ~bit_of(line);
    pawl_sim.level = level_of(nvic.priorities[line]);
    reconsider();
    pawl_trace_record(PAWL_EVENT_IRQ, line, 0);
    nvic.active |= bit_of(line);
    pawl_sim_handler_flags |= PAWL_SIM_NO_RESERVATION;
    nvic.handlers[line]();
    pawl_sim_handler_flags = PAWL_SIM_EVENT | PAWL_SIM_NO_RESERVATION;
    nvic.active &= ~bit_of(line);
}

void pawl_sim_take_interrupts(void)
{
    const uint8_t preempted_level = pawl_sim.level;
    do {
        const uint64_t lines = nvic.pending & nvic.enabled;
        const int line = lines ? most_urgent(lines) : -1;
        if (device_due() && (line < 0 || nvic.priorities[line] >= DEVICE_PRIORITY)) {
            serve_devices();
        } else if (line >= 0) {
            serve_line((unsigned)line);
        } else if (switch_due()) { /* Or a look at the firmware has just taken what was due. */
            serve_switch();
        }
        pawl_sim.level = preempted_level;
        reconsider();
    } while (pawl_sim.interrupt_due && !pawl_sim.masked);
}

/* It is taken at the next unmask. */
void pawl_virtual_raise(pawl_virtual_interrupt interrupt)
{
    pawl_sim.pending_devices |= 1u << interrupt;
    pawl_sim.interrupt_due |= device_due();
}

bool pawl_harness_line_pending(unsigned line)
{
    return nvic.pending & bit_of(line);
}

bool pawl_sim_preemptible(void)
{
    const bool is_in_thread = pawl_cpu.threads && !pawl_sim.level;
    return pawl_injection_sources ||
           (!pawl_sim.masked && (is_in_thread || most_urgent(nvic.enabled) >= 0));
}

bool pawl_sim_would_take(unsigned line)
{
    return !pawl_sim.masked && most_urgent(nvic.enabled & bit_of(line)) >= 0;
}

static void run_hardware(void (*event)(void))
{
    const uint8_t preempted_level = pawl_sim.level;
    const bool was_masked = pawl_sim.masked;
    pawl_sim.level = PAWL_SIM_HARDWARE_LEVEL;
    pawl_port_mask();
    reconsider();
    event();
    pawl_sim.level = preempted_level;
    pawl_sim.masked = was_masked;
}

void pawl_sim_land(pawl_firing firing)
{
    if (firing.event) {
        run_hardware(firing.event);
    } else {
        nvic.pending |= bit_of(firing.line);
    }
    reconsider();
}

void pawl_test_irq(unsigned line, unsigned times)
{
    pawl_sim_expect((pawl_firing){.line = line}, times);
}

void pawl_test_event(void (*event)(void), unsigned times)
{
    PAWL_REQUIRE(event, "pawl_test_event needs a function");
    pawl_sim_expect((pawl_firing){.event = event}, times);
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
    pawl_sim_admit_interrupts();
}

void pawl_port_irq_attach(unsigned line, void (*handler)(void), unsigned priority)
{
    nvic.handlers[line] = handler;
    pawl_sim_set_priority(line, PAWL_NVIC_PRIORITY_OF(priority));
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

pawl_sim_line_state pawl_sim_line(unsigned line)
{
    const uint64_t bit = bit_of(line);
    return (pawl_sim_line_state){nvic.pending & bit, nvic.enabled & bit, nvic.active & bit,
                                 nvic.priorities[line], nvic.handlers[line]};
}

void pawl_sim_unpend(unsigned line)
{
    nvic.pending &= ~bit_of(line);
    reconsider();
}

void pawl_sim_set_vector(unsigned line, void (*handler)(void))
{
    PAWL_REQUIRE_LINE(line);
    nvic.handlers[line] = handler;
}

void pawl_sim_set_priority(unsigned line, uint8_t priority)
{
    PAWL_REQUIRE_LINE(line);
    nvic.priorities[line] = priority;
    take_what_is_due();
}

pawl_sim_masks pawl_sim_get_masks(void)
{
    return (pawl_sim_masks){nvic.grouping, nvic.base_priority};
}

void pawl_sim_set_masks(pawl_sim_masks masks)
{
    nvic.grouping = masks.grouping;
    nvic.base_priority = masks.base_priority;
    nvic.masked_level = masks.base_priority ? level_of(masks.base_priority) : 0;
    nvic.device_level = level_of(DEVICE_PRIORITY);
    take_what_is_due();
}

int pawl_sim_running_line(void)
{
    for (uint64_t lines = nvic.active; lines; lines &= lines - 1) {
        if (level_of(nvic.priorities[__builtin_ctzll(lines)]) == pawl_sim.level) {
            return __builtin_ctzll(lines);
        }
    }
    return -1;
}
