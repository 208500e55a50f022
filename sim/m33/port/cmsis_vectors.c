/* NVIC_SetVector and NVIC_GetVector, for the stand-in and for the real CMSIS headers. */
#include <cmsis_vectab_virtual.h>
#include <pawl/port/port.h>

#define VTOR PAWL_REGISTER(0xE000ED08)

static unsigned vector_of(int irq)
{
    PAWL_REQUIRE(irq > -PAWL_SYSTEM_VECTORS && irq < PAWL_PORT_LINE_COUNT,
                 "this target has no such interrupt line");
    return (unsigned)PAWL_IRQ_VECTOR(irq);
}

void pawl_cmsis_set_vector(int irq, uintptr_t handler)
{
    if (VTOR == (uintptr_t)pawl_vectors) {
        pawl_nvic_set_vector(vector_of(irq), (pawl_vector)handler);
    } else {
        ((volatile uintptr_t *)VTOR)[vector_of(irq)] = handler;
    }
}

uintptr_t pawl_cmsis_vector(int irq)
{
    return ((const uintptr_t *)VTOR)[vector_of(irq)];
}
