/* TIMER0: the clock, and the firmware's alarm. */
#include "chip.h"
#include "hooks.h"

static uint64_t alarm_us = PAWL_NEVER_US;

void pawl_timer_start(void)
{
    /* Or time stands still whenever a debugger holds the unused core. */
    TIMER->debug_pause = 0;
    TIMER->enabled = 1U << FIRMWARE_ALARM;
}

void pawl_timer_prepare_cycle_counter(void)
{
    enum { COUNTS_CYCLES = 1 };
    pawl_chip_restart(BLOCK_TIMER1);
    CYCLE_COUNTER->source = COUNTS_CYCLES;
    CYCLE_COUNTER->debug_pause = 0;
    CYCLE_COUNTER->pause = true;
}

/* The latched pair of registers would be spoilt by a handler that reads the time too. */
pawl_instant pawl_port_now(void)
{
    for (;;) {
        const uint32_t high = TIMER->raw_high;
        const uint32_t low = TIMER->raw_low;
        if (TIMER->raw_high == high) {
            return (pawl_instant){(uint64_t)high << 32 | low};
        }
    }
}

pawl_instant pawl_now(void)
{
    pawl_hook_clock_read();
    return pawl_port_now();
}

/* An alarm fires when the low half of the time equals it. So one that is far off comes early, and
   one that has slipped past by the time it is armed would come a whole wrap late. */
void pawl_timer_arm(unsigned alarm, uint64_t time_us)
{
    TIMER->alarm[alarm] = (uint32_t)time_us;
    if (pawl_port_now().us >= time_us) {
        SET_BITS(TIMER->forced, 1U << alarm);
    }
}

void pawl_timer_disarm(unsigned alarm)
{
    TIMER->armed = 1U << alarm;
    TIMER->raised = 1U << alarm;
    CLEAR_BITS(TIMER->forced, 1U << alarm);
}

void pawl_port_alarm_by(pawl_instant deadline)
{
    if (deadline.us < alarm_us) {
        alarm_us = deadline.us;
        pawl_timer_arm(FIRMWARE_ALARM, alarm_us);
    }
}

uint64_t pawl_timer_alarm_us(void)
{
    return alarm_us;
}

void pawl_timer_interrupt(void)
{
    pawl_timer_disarm(FIRMWARE_ALARM);
    if (alarm_us <= pawl_port_now().us) {
        alarm_us = PAWL_NEVER_US;
        pawl_alarm_rang();
    } else if (alarm_us != PAWL_NEVER_US) {
        pawl_timer_arm(FIRMWARE_ALARM, alarm_us);
    }
}
