/* The inline half of <pawl/port/port.h> for the RP2350. It runs on core 0 alone. All masking goes
   through <pawl_cortex_m.h>, which is where a second core would add its lock. */
#pragma once

#include <pawl/time.h>

#define PAWL_PORT_FIRST_IRQ 46 /* No hardware drives the last six. */
#define PAWL_PORT_IRQ_COUNT 52
#define PAWL_PORT_LINE_COUNT PAWL_PORT_IRQ_COUNT
#define PAWL_PORT_PRIORITY_BITS 4
#define PAWL_BOARD_HARNESS_IRQ 1 /* TIMER0's alarm 1 */
#define PAWL_BOARD_INSTRUCTIONS_PER_US 75

/* The library for firmware that runs alone keeps no events, and only announces them. */
#ifdef PAWL_RP2350_ALONE
#include <pawl_host.h>
#define pawl_trace_record pawl_host_record
#define pawl_trace_ending pawl_host_record_ending
#endif

#include <pawl_cortex_m.h>

PAWL_BEGIN_DECLS

pawl_instant pawl_port_now(void);
void pawl_port_alarm_by(pawl_instant deadline);

PAWL_END_DECLS
