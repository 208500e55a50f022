/* The port of button_led.c, as the peers' was: a clock on a 1 kHz SysTick, and the edge's
 * interrupt. */
#pragma once

#define PAWL_PORT_FIRST_IRQ 1
#define PAWL_PORT_IRQ_COUNT 2
#define PAWL_PORT_HAS_FPU false

#include <pawl_cortex_m.h>

pawl_instant pawl_port_now(void);

/* Every tick rings the alarm. */
static inline void pawl_port_alarm_by(pawl_instant deadline __attribute__((unused)))
{
}
