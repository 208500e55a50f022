/* Pawl as a guest of the pico-sdk, on core 0 of an RP2350 or an RP2040. The core is compiled
   without the SDK's headers, so port.c checks these numbers against them. */
#pragma once

#include <pawl/time.h>

#if __ARM_ARCH == 6
#define PAWL_PORT_IRQ_COUNT 32
#define PAWL_PORT_PRIORITY_BITS 2
#else
#define PAWL_PORT_IRQ_COUNT 52
#define PAWL_PORT_PRIORITY_BITS 4
#endif

/* The first four of the six user interrupts. The SDK's drivers take theirs from the other end. */
#define PAWL_PORT_FIRST_IRQ (PAWL_PORT_IRQ_COUNT - 6)
#define PAWL_PORT_LINE_COUNT PAWL_PORT_IRQ_COUNT
#define PAWL_PORT_IS_GUEST 1
#define PAWL_PORT_SWITCH_HANDLERS isr_svcall(void), isr_pendsv(void)

#include <pawl_cortex_m.h>

PAWL_BEGIN_DECLS

pawl_instant pawl_port_now(void);
void pawl_port_alarm_by(pawl_instant deadline);

PAWL_END_DECLS
