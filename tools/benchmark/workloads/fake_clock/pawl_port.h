/* The port of the counted workloads: a Cortex-M33 whose clock jumps to the alarm when all tasks
 * wait. */
#pragma once

#define PAWL_PORT_FIRST_IRQ 17
#define PAWL_PORT_IRQ_COUNT 21

#include <pawl_cortex_m.h>

extern struct fake_clock {
    uint64_t now_us;
    uint64_t alarm_us;
} fake_clock;

static inline pawl_instant pawl_port_now(void)
{
    return (pawl_instant){fake_clock.now_us};
}

static inline void pawl_port_alarm_by(pawl_instant deadline)
{
    if (deadline.us < fake_clock.alarm_us) {
        fake_clock.alarm_us = deadline.us;
    }
}
