/* A Cortex-M33 in the Secure state. Unicorn runs its instructions; all else is here and in nvic.h.

   It runs up to a trap, which its caller deals with. While it is trapped it stands before a step:
   an instruction, one word of an instruction that moves several, or an exception's entry or return.
   The steps of a run are numbered, and their numbers do not depend on where it traps. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    CPU_LOOK,          /* It has reached `look_step` or `look_pc`, or an instruction with a mark. */
    CPU_POINT,         /* An interruption could bear on the next step: see cpu_stops. */
    CPU_NVIC_POINT,    /* Likewise, and it also matters which interrupts are pending. */
    CPU_EXCEPTION_DUE, /* Call exception_enter. */
    CPU_EXCEPTION_RETURN, /* Call exception_return. */
    CPU_WFI,              /* It stands behind the instruction. */
    CPU_WFE,              /* Likewise. No event had come. */
    CPU_HOST_CALL,        /* Call cpu_skip, once the call is made. */
    CPU_MODEL_ACCESS,     /* Call models_call. */
    CPU_BREAKPOINT,       /* BKPT */
    CPU_HASTY_SVC,        /* It follows CPSIE so closely that a chip may still see the mask. */
    CPU_RESET,            /* The firmware has asked for one. */
    CPU_FAULT,            /* See cpu_fault. */
    CPU_TRAPS,
} cpu_trap;

#define CPU_HASTY_SVC_WORDS "an SVC follows CPSIE with no ISB, and may fault as if still masked"

enum { CPU_MAIN_STACK, CPU_PROCESS_STACK };
enum { CONTROL_UNPRIVILEGED = 1, CONTROL_PSP = 2, CONTROL_FPCA = 4, CONTROL_SFPA = 8 };

/* What Unicorn lacks, hides, or gives only slowly. */
typedef struct {
    uint32_t pc;
    uint32_t stack_limits[2];
    uint16_t vector;    /* IPSR */
    uint8_t words_done; /* By the instruction at `pc`. */
    uint8_t primask, basepri, faultmask;
    uint8_t control; /* Without the FPU's two bits. */
    bool has_reservation;
    bool has_event;
    bool has_used_fpu;
    bool is_protected; /* By the MPU. */
    uint8_t unused;
} cpu_state;

typedef struct {
    uint64_t step;
    uint64_t look_step;     /* Set these two with cpu_look_at. */
    uint64_t unmasked_step; /* Of the last CPSIE. */
    uint32_t look_pc;
    bool has_no_points;             /* Nothing may come between its steps for now. */
    uint64_t looked_step, met_step; /* The last at which it trapped for a look, and for a point. */
    uint64_t
        released_top; /* The stack pointer, if the last thing done to the stack was a release. */
    uint32_t main_floor,
        thread_floor; /* A stack that grows past one has overflowed, limit or not. */
} cpu_counts;

/* Set before the first instruction. */
typedef struct {
    bool is_foreign; /* Its image has a kernel of its own, if any: see kernel.h. */
    uint8_t lacks;   /* Features of <elf/cores.h>. */
} cpu_traits;

extern cpu_traits cpu_variant;

extern cpu_state cpu;
extern cpu_counts cpu_history;

/* Where the CPU traps at a point: at any step from `forced` on; at points where a hash of RAM and
   the PC has none of the bits of `filter`; and at others if `is_wanted` is set and says so. Call
   cpu_attend after changing it. */
typedef struct {
    uint64_t forced;
    uint64_t filter;
    bool (*is_wanted)(void);
} cpu_stop_rules;

extern cpu_stop_rules cpu_stops;

/* Of the last CPU_FAULT. */
typedef struct {
    uint32_t status; /* Bits of CFSR; none for an SVC that cannot be taken. */
    uint32_t address;
    const char *words; /* Optional. They say more than the status can. */
} cpu_fault_record;

extern cpu_fault_record cpu_fault;

/* If it is set, it is called before each instruction, and may read registers. */
extern void (*cpu_tracer)(void);

/* A search has a step for each word that is moved, and finds the stack wiped below its pointer. */
void cpu_start(bool is_searched);

/* Memory must be mapped. It takes its stack pointer and its first instruction from the table. */
void cpu_reset(uint32_t vector_table);

cpu_trap cpu_run(void);

/* Has the CPU look at its interrupts and its stops before the next instruction. */
void cpu_attend(void);

/* It traps for a look at that step, or before that address. 0 stands for no address. */
void cpu_look_at(uint64_t step, uint32_t pc);

/* For a caller that knows the next step to be a point. Whether to stop there; it says so once. */
bool cpu_stops_here(void);

/* Something has come from outside, so the same place is a new step. */
void cpu_disturb(void);

/* The same without a new step, for a debugger that is to set registers. */
void cpu_seize(void);

/* Has it trap again for the host call at which it has trapped. */
void cpu_repeat(void);

/* Passes over the instruction at which it has trapped. */
void cpu_skip(void);

/* From now on any load or store may fault for its address, as the firmware has set up the core. */
void cpu_watch_addresses(void);

bool cpu_is_privileged(void);
bool cpu_has_floating_context(void);

/* LR if it is a return address, and 0 if the code has put it to another use. */
uint32_t cpu_caller(void);

/* ITSTATE, in its places in xPSR. */
uint32_t cpu_it_bits(void);

/* Registers have the numbers of thumb.h, or one of these. To set any but r0 to r12 at a host call,
   first call cpu_disturb. */
enum { CPU_XPSR = 48, CPU_MSP, CPU_PSP, CPU_FPSCR };
uint32_t cpu_get(unsigned number);
void cpu_set(unsigned number, uint32_t value);

/* ---- For state.c ---- */

typedef struct uc_context cpu_registers;

cpu_registers *cpu_registers_new(void);
void cpu_save(cpu_registers *saved);
void cpu_restore(cpu_registers *saved);
uint64_t cpu_digest_registers(void);
