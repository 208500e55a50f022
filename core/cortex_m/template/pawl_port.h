/* A port to any Cortex-M whose firmware has a start-up of its own. Copy this folder, and describe
   your chip here or with -D. <pawl_cortex_m.h> says what each macro means. */
#pragma once

#include <pawl/time.h>

#if !defined(PAWL_PORT_IRQ_COUNT) || !defined(PAWL_PORT_FIRST_IRQ) ||                              \
    !defined(PAWL_PORT_PRIORITY_BITS)
#error "define PAWL_PORT_IRQ_COUNT, PAWL_PORT_FIRST_IRQ and PAWL_PORT_PRIORITY_BITS for your chip"
#endif

#if __ARM_ARCH >= 8 && !defined(PAWL_PORT_IS_SECURE)
#error "define PAWL_PORT_IS_SECURE: 1 in TrustZone's Secure state, and otherwise 0"
#endif

/* A sleep ends at the first tick after its time. */
#ifndef PAWL_PORT_TICK_US
#define PAWL_PORT_TICK_US 1000
#endif

#define PAWL_PORT_LINE_COUNT PAWL_PORT_IRQ_COUNT
#define PAWL_PORT_IS_GUEST 1

#include <pawl_cortex_m.h>

PAWL_BEGIN_DECLS

/* Starts the clock. Call it once, when the core runs at its final rate. */
void pawl_port_start_clock(uint32_t core_hertz);

pawl_instant pawl_port_now(void);
void pawl_port_alarm_by(pawl_instant deadline);

PAWL_END_DECLS
