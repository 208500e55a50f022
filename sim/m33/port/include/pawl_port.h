/* The inline half of <pawl/port/port.h> for the target `m33`. */
#pragma once

#include <pawl/time.h>
#include <pawl_host.h>
#include <pawl_m33_calls.h>

#define PAWL_PORT_FIRST_IRQ 0
#define PAWL_PORT_LINE_COUNT PAWL_M33_LINE_COUNT
#define PAWL_PORT_IRQ_COUNT PAWL_M33_IRQ_COUNT
#define PAWL_PORT_PRIORITY_BITS 4

#define pawl_trace_record pawl_host_record
#define pawl_trace_ending pawl_host_record_ending

#include <pawl_cortex_m.h>

PAWL_ALWAYS_INLINE pawl_instant pawl_port_now(void)
{
    return (pawl_instant){pawl_host_ask(PAWL_M33_NOW, 0)};
}

PAWL_ALWAYS_INLINE void pawl_port_alarm_by(pawl_instant deadline)
{
    pawl_host_ask(PAWL_M33_ALARM_BY, deadline.us);
}
