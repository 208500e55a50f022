/* TIMER1 as a counter of the system clock's cycles. Its alarms compare 32 bits, so those are all
   that is read. */
#include "chip.h"
#include "hooks.h"

#include <pawl/driver/counter.h>

enum { ALARM = 1, ALARM_BIT = 1 << ALARM, IRQ = IRQ_TIMER1 + ALARM };

static uint32_t read(pawl_counter *counter __attribute__((unused)))
{
    pawl_hook_clock_read();
    return CYCLE_COUNTER->raw_low;
}

static void compare(pawl_counter *counter, uint32_t count)
{
    pawl_hook_cycle_alarm(counter->deadline != PAWL_NEVER_TICKS);
    CYCLE_COUNTER->alarm[ALARM] = count;
}

static void pend(pawl_counter *counter __attribute__((unused)))
{
    pawl_nvic_write(PAWL_NVIC_PENDING, IRQ);
}

static void run(pawl_counter *counter __attribute__((unused)), bool runs)
{
    CYCLE_COUNTER->armed = ALARM_BIT;
    pawl_hook_run_cycle_counter(runs);
}

static pawl_counter cycles;

static void interrupt(void)
{
    CYCLE_COUNTER->raised = ALARM_BIT;
    pawl_counter_interrupt(&cycles);
}

pawl_clock pawl_rp2350_cycle_clock(unsigned priority)
{
    static const pawl_counter_driver driver = {read, compare, pend, run};

    PAWL_REQUIRE(priority >= PAWL_IRQ_PRIORITY_MIN && priority <= PAWL_IRQ_PRIORITY_MAX,
                 "an interrupt's priority runs from 1 to 7");
    cycles.driver = &driver;
    cycles.hertz = SYSTEM_HZ;
    cycles.bits = 32;
    const pawl_clock clock = pawl_counter_attach(&cycles);

    pawl_hook_prepare_cycle_counter();
    SET_BITS(CYCLE_COUNTER->enabled, ALARM_BIT);
    pawl_hook_set_handler(IRQ, interrupt);
    pawl_nvic_set_priority(IRQ, priority);
    pawl_nvic_write(PAWL_NVIC_ENABLE, IRQ);
    return clock;
}
