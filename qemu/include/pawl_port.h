/* The inline half of <pawl/port/port.h> for QEMU's mps2-an505. */
#pragma once

#include <pawl/driver/waiter.h>
#include <pawl/time.h>

PAWL_BEGIN_DECLS

#define PAWL_PORT_FIRST_IRQ 17
#define PAWL_PORT_IRQ_COUNT 34
#define PAWL_PORT_LINE_COUNT PAWL_PORT_IRQ_COUNT
#define PAWL_PORT_PRIORITY_BITS 4
#define PAWL_BOARD_HARNESS_IRQ 5 /* The dual timer */
#define PAWL_BOARD_INSTRUCTIONS_PER_US 100

/* A scenario's limits turn the meter on. */
extern bool pawl_meter_on;
void pawl_meter_masked(void);
void pawl_meter_unmasking(void);
void pawl_meter_waiter(pawl_waiter *waiter, pawl_task_state state);

/* A hook returns masked. All are called alike, so that one calibration holds for each. */
#define PAWL_METER(hook)                                                                           \
    ({                                                                                             \
        if (pawl_meter_on) {                                                                       \
            uint32_t pawl_mask;                                                                    \
            __asm__ volatile("mrs %0, primask" : "=r"(pawl_mask));                                 \
            hook;                                                                                  \
            __asm__ volatile("msr primask, %0" : : "r"(pawl_mask) : "memory");                     \
        }                                                                                          \
    })

#define pawl_port_after_mask() PAWL_METER(pawl_meter_masked())
#define pawl_port_before_unmask() PAWL_METER(pawl_meter_unmasking())
#define pawl_port_meter(waiter, state) PAWL_METER(pawl_meter_waiter(waiter, state))

#include <pawl_cortex_m.h>

pawl_instant pawl_port_now(void);
void pawl_port_alarm_by(pawl_instant deadline);

PAWL_END_DECLS
