/* The player's port within the machine. It runs on the host, between the firmware's steps. */
#pragma once

#include <pawl/harness/event.h>
#include <pawl/time.h>

/* The most that any board has. */
#define PAWL_PORT_LINE_COUNT 240

#define pawl_port_mask() ((void)0)
#define pawl_port_unmask() ((void)0)
#define pawl_port_masked() true
#define pawl_port_in_handler() false
#define pawl_port_stack_pointer() ((uintptr_t)0)

pawl_instant pawl_port_now(void);

/* It passes on only what somebody could see. */
void machine_record(pawl_event_kind kind, uint64_t subject, uint32_t value);
#define pawl_trace_record machine_record
