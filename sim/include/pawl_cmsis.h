/* A stand-in for the CMSIS core, so that a driver builds for the simulator as it is. A device's
   header includes it under the name that it expects, such as core_cm4.h.

   An IRQn is the line of <pawl/irq.h>. Calls about system exceptions, whose numbers are negative,
   do nothing. */
#pragma once

#include <pawl/irq.h>

#include <stdint.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): CMSIS names these. */

#ifndef __NVIC_PRIO_BITS
#define __NVIC_PRIO_BITS 3
#endif

#define __I volatile const
#define __O volatile
#define __IO volatile
#define __IM volatile const
#define __OM volatile
#define __IOM volatile

#define __ASM __asm__
#define __INLINE inline
#define __STATIC_INLINE static inline
#define __STATIC_FORCEINLINE __attribute__((always_inline)) static inline
#define __NO_RETURN __attribute__((noreturn))
#define __USED __attribute__((used))
#define __WEAK __attribute__((weak))
#define __PACKED __attribute__((packed, aligned(1)))
#define __PACKED_STRUCT struct __PACKED
#define __PACKED_UNION union __PACKED
#define __ALIGNED(bytes) __attribute__((aligned(bytes)))
#define __RESTRICT __restrict
#define _VAL2FLD(field, value) (((uint32_t)(value) << field##_Pos) & field##_Msk)
#define _FLD2VAL(field, value) (((uint32_t)(value)&field##_Msk) >> field##_Pos)

/* ---- Barriers and sleep. One core sees its own accesses in order. ---- */

#define __COMPILER_BARRIER() __asm__ volatile("" ::: "memory")
#define __DMB() __COMPILER_BARRIER()
#define __DSB() __COMPILER_BARRIER()
#define __ISB() __COMPILER_BARRIER()
#define __NOP() __asm__ volatile("")
#define __BKPT(value) __builtin_trap()
#define __WFI() pawl_wait_for_interrupt()

void __WFE(void);
void __SEV(void);

/* ---- Masks ---- */

#define __disable_irq() ((void)pawl_critical_enter())
#define __enable_irq() pawl_critical_exit(0)

uint32_t __get_PRIMASK(void);
void __set_PRIMASK(uint32_t mask);
uint32_t __get_BASEPRI(void);
void __set_BASEPRI(uint32_t priority);
void __set_BASEPRI_MAX(uint32_t priority);
uint32_t __get_IPSR(void);

/* ---- The NVIC. A smaller priority is more urgent, and at most 7 may differ. ---- */

void NVIC_EnableIRQ(int irq);
void NVIC_DisableIRQ(int irq);
uint32_t NVIC_GetEnableIRQ(int irq);
void NVIC_SetPendingIRQ(int irq);
void NVIC_ClearPendingIRQ(int irq);
uint32_t NVIC_GetPendingIRQ(int irq);
uint32_t NVIC_GetActive(int irq);
void NVIC_SetVector(int irq, uintptr_t handler);
void NVIC_SetPriorityGrouping(uint32_t grouping);
uint32_t NVIC_GetPriorityGrouping(void);
_Noreturn void NVIC_SystemReset(void);

/* These take the whole byte, as the registers do. */
void pawl_cmsis_set_priority(int irq, uint8_t priority);
uint8_t pawl_cmsis_priority(int irq);

__STATIC_FORCEINLINE void NVIC_SetPriority(int irq, uint32_t priority)
{
    pawl_cmsis_set_priority(irq, (uint8_t)(priority << (8 - __NVIC_PRIO_BITS)));
}

__STATIC_FORCEINLINE uint32_t NVIC_GetPriority(int irq)
{
    return pawl_cmsis_priority(irq) >> (8 - __NVIC_PRIO_BITS);
}

__STATIC_FORCEINLINE uint32_t NVIC_EncodePriority(uint32_t grouping, uint32_t preempting,
                                                  uint32_t sub)
{
    const uint32_t low_bits = (grouping & 7) + __NVIC_PRIO_BITS;
    const uint32_t sub_bits = low_bits < 7 ? 0 : low_bits - 7;
    return (preempting << sub_bits | (sub & ((1U << sub_bits) - 1))) &
           ((1U << __NVIC_PRIO_BITS) - 1);
}

/* ---- Exclusives. A handler between the load and the store makes the store fail. ---- */

void pawl_cmsis_reserve(void);
bool pawl_cmsis_release(void);

#define __CLREX() ((void)pawl_cmsis_release())

#define PAWL_CMSIS_EXCLUSIVES(suffix, type)                                                        \
    __STATIC_FORCEINLINE type __LDREX##suffix(volatile const type *address)                        \
    {                                                                                              \
        const uint32_t state = pawl_critical_enter();                                              \
        const type value = *address;                                                               \
        pawl_cmsis_reserve();                                                                      \
        pawl_critical_exit(state);                                                                 \
        return value;                                                                              \
    }                                                                                              \
    __STATIC_FORCEINLINE uint32_t __STREX##suffix(type value, volatile type *address)              \
    {                                                                                              \
        const uint32_t state = pawl_critical_enter();                                              \
        const bool is_held = pawl_cmsis_release();                                                 \
        if (is_held) {                                                                             \
            *address = value;                                                                      \
        }                                                                                          \
        pawl_critical_exit(state);                                                                 \
        return !is_held;                                                                           \
    }

PAWL_CMSIS_EXCLUSIVES(B, uint8_t)
PAWL_CMSIS_EXCLUSIVES(H, uint16_t)
PAWL_CMSIS_EXCLUSIVES(W, uint32_t)

/* ---- Bits ---- */

#define __REV(value) __builtin_bswap32(value)

__STATIC_FORCEINLINE uint8_t __CLZ(uint32_t value)
{
    return value ? (uint8_t)__builtin_clz(value) : 32;
}

__STATIC_FORCEINLINE uint32_t __RBIT(uint32_t value)
{
    uint32_t reversed = 0;
    for (int bit = 0; bit < 32; bit++, value >>= 1) {
        reversed = reversed << 1 | (value & 1);
    }
    return reversed;
}

/* NOLINTEND(bugprone-reserved-identifier) */
