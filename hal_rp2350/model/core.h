/* What the parts of the Cortex-M33 share. Unicorn runs its instructions, and has no NVIC. */
#pragma once

#include "model.h"

#include <unicorn/unicorn.h>

enum {
    VECTOR_NMI = 2,
    VECTOR_HARD_FAULT = 3,
    VECTOR_SVC = 11,
    VECTOR_PENDSV = 14,
    VECTOR_FIRST_IRQ = 16
};

/* ---- cpu.c ---- */

extern uc_engine *engine;
extern bool has_wake_event; /* The flag that WFE waits for. */

uint32_t cpu_get(int name);
void cpu_set(int name, uint32_t value);

/* ---- nvic.c ---- */

/* The vector that would preempt now, or 0. WFI asks without regard to PRIMASK. */
unsigned nvic_due_vector(bool heeds_primask);
void nvic_activate(unsigned vector);
void nvic_deactivate(unsigned vector);
bool nvic_is_active(unsigned vector);

/* Pends the SVC. Returns false if that could not preempt now, which is a fault. */
bool nvic_call_supervisor(void);

uint32_t nvic_vector_table(void);
bool nvic_fpu_is_on(void);
bool nvic_traps_division(void);
bool nvic_mpu_hides_rom(void);

enum {
    FAULT_FETCH = 1 << 0,
    FAULT_ACCESS = 1 << 1 | 1 << 7,
    FAULT_UNDEFINED = 1 << 16,
    FAULT_INVALID_STATE = 1 << 17,
    FAULT_NO_FPU = 1 << 19,
    FAULT_STACK_OVERFLOW = 1 << 20,
    FAULT_UNALIGNED = 1 << 24,
    FAULT_DIVISION = 1 << 25,
};
void nvic_note_fault(uint32_t status, uint32_t address);

/* ---- exceptions.c: both return the address at which the core goes on ---- */

enum { MAIN_STACK, PROCESS_STACK, STACK_COUNT };
extern uint32_t stack_limits[STACK_COUNT]; /* MSPLIM and PSPLIM, which Unicorn does not show. */

uint32_t exception_enter(unsigned vector, uint32_t return_address);
uint32_t exception_return(void);

/* ---- gdb.c ---- */

extern bool gdb_is_attached;

void gdb_note_instruction(uint32_t address);
bool gdb_wants_stop(void);

/* Returns when gdb lets the core go on. */
void gdb_serve(uint32_t *pc);

/* ---- rom.c ---- */

void rom_map(void);
void rom_hide(bool is_hidden);

/* Does the work of the ROM's function that ends at this address, if one does. */
bool rom_serve_call(uint32_t address);
void rom_clear_exclusive_monitor(void);
