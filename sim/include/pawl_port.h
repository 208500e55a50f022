/* The simulator's inline half of <pawl/port/port.h>. */
#pragma once

#include "pawl_virtual_board.h"

#include <stdbool.h>
#include <stdint.h>

PAWL_BEGIN_DECLS

#define PAWL_PORT_LINE_COUNT 64

typedef struct {
    unsigned pending_devices; /* The port's own interrupts. */
    bool masked;
    bool interrupt_due; /* Something is pending that is more urgent than `level`. */
    uint8_t level;      /* How urgent the running handler is; 0 if none runs. */
} pawl_sim_core;

extern pawl_sim_core pawl_sim;

#define pawl_port_context() (pawl_sim.level)

/* A line that `m33` has is no misuse. */
#define pawl_port_refuse_line(line)                                                                \
    ((line) >= PAWL_PORT_LINE_COUNT ? pawl_sim_refuse_line(line) : (void)0)
void pawl_sim_refuse_line(unsigned line);

void pawl_sim_take_interrupts(void);
void pawl_sim_pend_switch(void);

/* Sanitized code is short of registers, and would keep the trace's position in its callers' frames.
 */
void pawl_sim_trace_record(unsigned kind, uint64_t subject, uint32_t value);
#if defined(__SANITIZE_ADDRESS__) && defined(__i386__)
#define pawl_trace_record pawl_sim_trace_record
#endif

#define pawl_port_switch_soon() pawl_sim_pend_switch()
#define pawl_port_switch_now() (pawl_sim_pend_switch(), pawl_port_unmask())

/* The simulator brings its own stacks, and reads only the size of this one. Rounding down gives
   nothing for a single byte, by which the core knows that a port's stacks are not real. */
#ifdef PAWL_ROOMY_STACKS
#define PAWL_PORT_STACK_BYTES(bytes) ((bytes) / 8 * 32 + 2048)
#else
#define PAWL_PORT_STACK_BYTES(bytes) ((bytes) / 8 * 8)
#endif

static inline void pawl_port_mask(void)
{
    pawl_sim.masked = true;
}

static inline void pawl_port_unmask(void)
{
    pawl_sim.masked = false;
    if (PAWL_UNLIKELY(pawl_sim.interrupt_due)) {
        pawl_sim_take_interrupts();
    }
}

static inline bool pawl_port_masked(void)
{
    return pawl_sim.masked;
}

static inline bool pawl_port_in_handler(void)
{
    return pawl_sim.level > 0;
}

/* Inlined even without optimisation, so that it speaks of its caller. */
PAWL_ALWAYS_INLINE uintptr_t pawl_port_stack_pointer(void)
{
    return (uintptr_t)__builtin_dwarf_cfa();
}

static inline pawl_instant pawl_port_now(void)
{
    return (pawl_instant){pawl_virtual.now_us};
}

static inline void pawl_port_alarm_by(pawl_instant deadline)
{
    pawl_virtual_alarm_by(deadline.us);
}

PAWL_END_DECLS
