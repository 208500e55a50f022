/* The NVIC and the system control block: which exception is due, and their registers. */
#pragma once

#include "cpu.h"

#include <pawl/harness/fault_status.h>

enum {
    VECTOR_NMI = 2,
    VECTOR_HARD_FAULT = 3,
    VECTOR_SVC = 11,
    VECTOR_HARDWARE = 13, /* Reserved on a chip. See exception_call. */
    VECTOR_PENDSV = 14,
    VECTOR_SYSTICK = 15,
    VECTOR_FIRST_IRQ = 16,
    NVIC_IRQ_COUNT = 256,
    VECTOR_COUNT = VECTOR_FIRST_IRQ + NVIC_IRQ_COUNT,
};

/* As in the architecture, a smaller priority is more urgent. */
enum { NVIC_THREAD_PRIORITY = 256 };

/* A bit for each vector. */
typedef struct {
    uint64_t words[(VECTOR_COUNT + 63) / 64];
} nvic_vectors;

/* What changes with each exception. */
typedef struct {
    nvic_vectors pending, active;
    uint16_t next_vector;  /* The most urgent that is pending and enabled, or 0. */
    int16_t next_priority; /* Its group priority. */
    int16_t running_priority;
    uint16_t wants_reset;
} nvic_activity;

extern nvic_activity nvic;

/* What the firmware has done with it at any time. No snapshot takes this back. */
typedef struct {
    nvic_vectors enabled;
    bool polls_pending;
} nvic_usage;

extern nvic_usage nvic_ever;

void nvic_start(void);
void nvic_reset(uint32_t vector_table);

/* ---- Priorities ---- */

static inline int nvic_running_priority(void)
{
    return nvic.running_priority;
}

/* With BASEPRI, and then with all masks. Only what is more urgent than that can preempt. */
int nvic_boosted_priority(void);

static inline int nvic_masked_priority(void)
{
    const int boosted = cpu.basepri ? nvic_boosted_priority() : nvic.running_priority;
    const int ceiling = cpu.faultmask ? -1 : cpu.primask ? 0 : NVIC_THREAD_PRIORITY;
    return boosted < ceiling ? boosted : ceiling;
}

static inline bool nvic_is_due(void)
{
    return nvic.next_vector && nvic.next_priority < nvic_masked_priority();
}

/* Whether WFI ends, which heeds no PRIMASK. */
static inline bool nvic_wakes(void)
{
    return nvic.next_vector && nvic.next_priority < nvic_boosted_priority();
}

int nvic_group_priority(unsigned vector);

/* Whether that exception is enabled, and would preempt the running code at once. */
bool nvic_would_take(unsigned vector);

/* Whether any of so many interrupts would. */
bool nvic_would_take_any(unsigned first_irq, unsigned count);

/* Keeps the bits that the chip has. */
uint8_t nvic_base_priority_from(uint32_t value);

/* For a chip that has fewer than the board. */
void nvic_limit_priority_bits(unsigned bits);

/* For a foreign image, before the first reset: which core this is, and exactly how many it has. */
void nvic_identify(uint32_t cpuid, unsigned priority_bits);

/* ---- Exceptions ---- */

bool nvic_is_enabled(unsigned vector);

static inline bool nvic_has_vector(const nvic_vectors *set, unsigned vector)
{
    return set->words[vector / 64] >> vector % 64 & 1;
}

void nvic_pend(unsigned vector);

/* For a level-sensitive source. While it is high, it pends again as its handler returns. */
void nvic_set_level(unsigned irq, bool is_high);

/* Pends the SVC. Returns false if that could not preempt now, which is a fault. */
bool nvic_call_supervisor(void);

void nvic_activate(unsigned vector);
void nvic_deactivate(unsigned vector);

/* ---- Registers ---- */

/* Whether it is one of those that are modelled here. */
bool nvic_has(uint32_t address);
uint32_t nvic_read(uint32_t address, unsigned size);
void nvic_write(uint32_t address, unsigned size, uint32_t value);

uint32_t nvic_vector_table(void);
uint32_t nvic_handler_of(unsigned vector);
bool nvic_fpu_is_on(void);
bool nvic_stacks_fpu(void);
bool nvic_needs_privilege(uint32_t address);
bool nvic_sleeps_on_exit(void);
bool nvic_traps_division(void);
bool nvic_traps_unaligned(void);

/* Puts `cpu_fault` where a fault handler looks for it. */
void nvic_note_fault(void);
