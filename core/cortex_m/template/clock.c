/* The clock and the alarm, on SysTick. A timer with a compare register would spare the ticks. */
#include <pawl/port/port.h>

#define SYSTICK_CONTROL PAWL_REGISTER(0xE000E010)
#define SYSTICK_RELOAD PAWL_REGISTER(0xE000E014)
#define SYSTICK_VALUE PAWL_REGISTER(0xE000E018)
#define SHPR3 PAWL_REGISTER(0xE000ED20)

enum { RUN_WITH_INTERRUPT = 7, HAS_WRAPPED = 1 << 16, PERIOD_MAX = 1 << 24 };
enum { ICSR_PEND_SYSTICK = 1 << 26, SHPR3_SYSTICK_SHIFT = 24 };

static uint32_t period;
static uint64_t tick_us; /* The time of the latest tick that has been counted. */
static uint64_t alarm_us = PAWL_NEVER_US;

void pawl_port_start_clock(uint32_t core_hertz)
{
    period = (uint32_t)pawl_in_cycles(pawl_us(PAWL_PORT_TICK_US), core_hertz);
    PAWL_ASSERT(period > 1 && period <= PERIOD_MAX);
    SHPR3 = (SHPR3 & ~(0xFFU << SHPR3_SYSTICK_SHIFT)) |
            (uint32_t)PAWL_NVIC_PRIORITY_OF(PAWL_IRQ_PRIORITY_MAX) << SHPR3_SYSTICK_SHIFT;
    SYSTICK_RELOAD = period - 1;
    SYSTICK_VALUE = 0;
    SYSTICK_CONTROL = RUN_WITH_INTERRUPT;
}

/* Whoever sees the wrap first counts it, so the time is right even while the tick is masked.
   Nothing else may read the control register, which clears that flag. */
pawl_instant pawl_port_now(void)
{
    PAWL_REQUIRE(period, "call pawl_port_start_clock before anything that needs the time");
    const uint32_t state = pawl_critical_enter();
    uint32_t left = SYSTICK_VALUE;
    if (SYSTICK_CONTROL & HAS_WRAPPED) {
        tick_us += PAWL_PORT_TICK_US;
        left = SYSTICK_VALUE;
    }
    const uint64_t start_us = tick_us;
    pawl_critical_exit(state);
    const uint64_t cycles = left ? period - left : 0;
    return (pawl_instant){start_us + pawl_quotient(cycles * PAWL_PORT_TICK_US, period)};
}

pawl_instant pawl_now(void)
{
    return pawl_port_now();
}

void pawl_port_alarm_by(pawl_instant deadline)
{
    if (deadline.us < alarm_us) {
        alarm_us = deadline.us;
        if (pawl_reached(deadline)) {
            PAWL_ICSR = ICSR_PEND_SYSTICK;
        }
    }
}

/* No handler of Pawl's preempts it, so it need not mask. */
void SysTick_Handler(void)
{
    if (pawl_reached((pawl_instant){alarm_us})) {
        alarm_us = PAWL_NEVER_US;
        pawl_alarm_rang();
    }
}
