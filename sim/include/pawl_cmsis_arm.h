/* The part of pawl_cmsis.h that needs the core's own registers. `sim` has none, and refuses it. */
#pragma once

#include <pawl/detail/compiler.h>

PAWL_BEGIN_DECLS

/* NOLINTBEGIN(bugprone-reserved-identifier): CMSIS names these. */

#ifdef __arm__
#define PAWL_CMSIS_GET(name, value) __asm__ volatile("mrs %0, " #name : "=r"(value))
#define PAWL_CMSIS_SET(name, value)                                                                \
    __asm__ volatile("msr " #name ", %0; isb" ::"r"(value) : "memory")
#else
PAWL_NORETURN void pawl_cmsis_refuse(const char *reason);
#define PAWL_CMSIS_GET(name, value) pawl_cmsis_refuse(#name " needs the target `m33`")
#define PAWL_CMSIS_SET(name, value) ((void)(value), PAWL_CMSIS_GET(name, value))
#endif

#define PAWL_CMSIS_GETTER(name)                                                                    \
    __STATIC_FORCEINLINE uint32_t __get_##name(void)                                               \
    {                                                                                              \
        uint32_t value = 0;                                                                        \
        PAWL_CMSIS_GET(name, value);                                                               \
        return value;                                                                              \
    }

#define PAWL_CMSIS_SPECIAL(name)                                                                   \
    PAWL_CMSIS_GETTER(name) __STATIC_FORCEINLINE void __set_##name(uint32_t value)                 \
    {                                                                                              \
        PAWL_CMSIS_SET(name, value);                                                               \
    }

PAWL_CMSIS_GETTER(APSR)
PAWL_CMSIS_GETTER(xPSR)
PAWL_CMSIS_SPECIAL(CONTROL)
PAWL_CMSIS_SPECIAL(FAULTMASK)
PAWL_CMSIS_SPECIAL(MSP)
PAWL_CMSIS_SPECIAL(PSP)

#define __disable_fault_irq() __set_FAULTMASK(1)
#define __enable_fault_irq() __set_FAULTMASK(0)

/* NOLINTEND(bugprone-reserved-identifier) */

PAWL_END_DECLS
