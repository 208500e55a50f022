/* <pawl/irq.h> on the NVIC. */
#include <pawl/port/port.h>

enum { VECTOR_COUNT = PAWL_SYSTEM_VECTORS + PAWL_PORT_IRQ_COUNT };

void pawl_nvic_set_priority(unsigned irq, unsigned priority)
{
#if __ARM_ARCH_ISA_THUMB == 2
    PAWL_NVIC_PRIORITY[irq] = PAWL_NVIC_PRIORITY_OF(priority);
#else /* These cores take only whole words. */
    volatile uint32_t *word = (volatile uint32_t *)PAWL_NVIC_PRIORITY + irq / 4;
    const unsigned shift = irq % 4 * 8;
    const uint32_t state = pawl_critical_enter();
    *word = (*word & ~(0xFFU << shift)) | (uint32_t)PAWL_NVIC_PRIORITY_OF(priority) << shift;
    pawl_critical_exit(state);
#endif
}

/* So a handler is entered with no detour. */
void pawl_nvic_set_vector(unsigned vector, pawl_vector handler)
{
    enum { ALIGNMENT = VECTOR_COUNT <= 128 ? 512 : 2048 };
    static _Alignas(ALIGNMENT) pawl_vector vectors[VECTOR_COUNT];
    _Static_assert(sizeof vectors <= ALIGNMENT, "a table is aligned to its size");

    if (PAWL_VTOR != (uintptr_t)vectors) {
        const void *table = (const void *)PAWL_VTOR;
        __builtin_memcpy(vectors, table, sizeof vectors);
        pawl_synchronise();
        PAWL_VTOR = (uintptr_t)vectors;
    }
    vectors[vector] = handler;
    pawl_synchronise();
}

void pawl_nvic_keep_only(unsigned irq)
{
    for (unsigned each = 0; each < PAWL_PORT_IRQ_COUNT; each++) {
        pawl_nvic_write(each == irq ? PAWL_NVIC_ENABLE : PAWL_NVIC_DISABLE, each);
    }
    PAWL_ICSR = PAWL_ICSR_UNPEND_SWITCH;
}

static void write_line(volatile uint32_t *bits, unsigned line)
{
    PAWL_REQUIRE_LINE(line);
    __asm__ volatile("" ::: "memory"); /* The handler must see all that came before. */
    pawl_nvic_write(bits, PAWL_IRQ_OF(line));
    pawl_synchronise();
}

void pawl_irq_enable(unsigned line)
{
    write_line(PAWL_NVIC_ENABLE, line);
}

void pawl_irq_disable(unsigned line)
{
    write_line(PAWL_NVIC_DISABLE, line);
}

void pawl_irq_pend(unsigned line)
{
    write_line(PAWL_NVIC_PENDING, line);
}

uint32_t pawl_critical_enter(void)
{
    const uint32_t state = pawl_primask();
    pawl_port_mask();
    return state;
}

void pawl_critical_exit(uint32_t state)
{
    if (!state) {
        pawl_port_before_unmask();
    }
    pawl_set_primask(state);
}
