/* The real CMSIS core headers include a file of this name, as `m33` defines CMSIS_VECTAB_VIRTUAL.
   By then the device's header has spoken. The stand-in includes it too. */
#pragma once

#include <pawl/detail/compiler.h>

#include <stdint.h>

PAWL_BEGIN_DECLS

/* These work on a table in flash as well. */
#define NVIC_SetVector pawl_cmsis_set_vector
#define NVIC_GetVector pawl_cmsis_vector

void pawl_cmsis_set_vector(int irq, uintptr_t handler);
uintptr_t pawl_cmsis_vector(int irq);

/* The machine then drops the bits that the chip lacks. */
#ifdef __NVIC_PRIO_BITS
__attribute__((weak, used)) const uint8_t pawl_priority_bits = __NVIC_PRIO_BITS;
#endif

PAWL_END_DECLS
