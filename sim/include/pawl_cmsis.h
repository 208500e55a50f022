/* A stand-in for the CMSIS core, so that a driver builds for the simulator as it is. A device's
   header includes it under the name that it expects, such as core_cm4.h.

   An IRQn is the line of <pawl/irq.h>, or else that of a system exception, which is negative. */
#pragma once

#include "cmsis/cmsis_vectab_virtual.h"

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
#define __UNALIGNED_UINT16_READ(address) PAWL_CMSIS_UNALIGNED(const uint16_t, address)
#define __UNALIGNED_UINT32_READ(address) PAWL_CMSIS_UNALIGNED(const uint32_t, address)
#define __UNALIGNED_UINT16_WRITE(address, value) (PAWL_CMSIS_UNALIGNED(uint16_t, address) = (value))
#define __UNALIGNED_UINT32_WRITE(address, value) (PAWL_CMSIS_UNALIGNED(uint32_t, address) = (value))
#define PAWL_CMSIS_UNALIGNED(type, address) (((__PACKED_STRUCT { type word; } *)(address))->word)
#define _VAL2FLD(field, value) (((uint32_t)(value) << field##_Pos) & field##_Msk)
#define _FLD2VAL(field, value) (((uint32_t)(value)&field##_Msk) >> field##_Pos)

#include "pawl_cmsis_arm.h"
#include "pawl_cmsis_registers.h"

PAWL_BEGIN_DECLS

/* A priority as the registers take it. The chip drops the bits that it lacks. */
#define PAWL_CMSIS_IMPLEMENTED(priority) ((uint8_t)((priority)&0xFF00U >> __NVIC_PRIO_BITS))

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
uint32_t __get_IPSR(void);
void pawl_cmsis_set_base_priority(uint8_t priority);

__STATIC_FORCEINLINE void __set_BASEPRI(uint32_t priority)
{
    pawl_cmsis_set_base_priority(PAWL_CMSIS_IMPLEMENTED(priority));
}

__STATIC_FORCEINLINE void __set_BASEPRI_MAX(uint32_t priority)
{
    const uint8_t wanted = PAWL_CMSIS_IMPLEMENTED(priority);
    if (wanted && (!__get_BASEPRI() || wanted < __get_BASEPRI())) {
        pawl_cmsis_set_base_priority(wanted);
    }
}

/* ---- The NVIC. A smaller priority is more urgent. ---- */

void NVIC_EnableIRQ(int irq);
void NVIC_DisableIRQ(int irq);
uint32_t NVIC_GetEnableIRQ(int irq);
void NVIC_SetPendingIRQ(int irq);
void NVIC_ClearPendingIRQ(int irq);
uint32_t NVIC_GetPendingIRQ(int irq);
uint32_t NVIC_GetActive(int irq);
void NVIC_SetPriorityGrouping(uint32_t grouping);
uint32_t NVIC_GetPriorityGrouping(void);
PAWL_NORETURN void NVIC_SystemReset(void);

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

__STATIC_FORCEINLINE uint32_t pawl_cmsis_sub_bits(uint32_t grouping)
{
    const uint32_t low_bits = (grouping & 7) + __NVIC_PRIO_BITS;
    return low_bits < 7 ? 0 : low_bits - 7;
}

__STATIC_FORCEINLINE uint32_t NVIC_EncodePriority(uint32_t grouping, uint32_t preempting,
                                                  uint32_t sub)
{
    const uint32_t sub_bits = pawl_cmsis_sub_bits(grouping);
    return (preempting << sub_bits | (sub & ((1U << sub_bits) - 1))) &
           ((1U << __NVIC_PRIO_BITS) - 1);
}

__STATIC_FORCEINLINE void NVIC_DecodePriority(uint32_t priority, uint32_t grouping,
                                              uint32_t *preempting, uint32_t *sub)
{
    const uint32_t sub_bits = pawl_cmsis_sub_bits(grouping);
    *preempting = (priority & ((1U << __NVIC_PRIO_BITS) - 1)) >> sub_bits;
    *sub = priority & ((1U << sub_bits) - 1);
}

/* Ticks every so many cycles, at the least urgent priority. Returns 1 if that is too many. */
__STATIC_FORCEINLINE uint32_t SysTick_Config(uint32_t cycles)
{
    if (cycles - 1 > SysTick_LOAD_RELOAD_Msk) {
        return 1;
    }
    SysTick->LOAD = cycles - 1;
    NVIC_SetPriority(-1, (1U << __NVIC_PRIO_BITS) - 1);
    SysTick->VAL = 0;
    SysTick->CTRL = SysTick_CTRL_CLKSOURCE_Msk | SysTick_CTRL_TICKINT_Msk | SysTick_CTRL_ENABLE_Msk;
    return 0;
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
#define __REV16(value) __ROR(__REV(value), 16)
#define __REVSH(value) ((int16_t)__builtin_bswap16((uint16_t)(value)))

__STATIC_FORCEINLINE uint32_t __ROR(uint32_t value, uint32_t bits)
{
    return value >> bits % 32 | value << (32 - bits % 32) % 32;
}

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

PAWL_END_DECLS
