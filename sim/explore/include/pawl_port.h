/* The simulator's half of <pawl/port.h>, for code with the explorer's hooks. Calls take the place
   of its inline functions, so that the explorer sees them and the compiler moves nothing past. */
#pragma once

#include <pawl/time.h>

#include <stdbool.h>
#include <stdint.h>

#define PAWL_PORT_LINE_COUNT 64

void pawl_port_mask(void) __asm__("pawl_explored_mask");
void pawl_port_unmask(void) __asm__("pawl_explored_unmask");
bool pawl_port_masked(void) __asm__("pawl_explored_masked");
bool pawl_port_in_handler(void) __asm__("pawl_explored_in_handler");
unsigned pawl_explored_context(void);
pawl_instant pawl_port_now(void) __asm__("pawl_explored_now");
void pawl_port_alarm_by(pawl_instant deadline) __asm__("pawl_explored_alarm_by");
void pawl_explored_record(unsigned kind, uint64_t subject, uint32_t value);

#define pawl_trace_record pawl_explored_record
#define pawl_port_context() pawl_explored_context()
#define pawl_port_stack_pointer() ((uintptr_t)__builtin_dwarf_cfa())

void pawl_sim_pend_switch(void);

#define pawl_port_switch_soon() pawl_sim_pend_switch()
#define pawl_port_switch_now() (pawl_sim_pend_switch(), pawl_port_unmask())
#define PAWL_PORT_STACK_BYTES(bytes) 0
