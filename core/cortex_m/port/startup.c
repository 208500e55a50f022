/* From reset to the port's start. */
#include <pawl/port/port.h>

#define CPACR PAWL_REGISTER(0xE000ED88)

enum { CPACR_FPU = 0xF << 20 };

extern uint32_t pawl_data_start[], pawl_data_end[], pawl_bss_end[];
extern const uint32_t pawl_data_image[];

void pawl_reset(void)
{
    if (PAWL_HAS_STACK_LIMITS) {
        __asm__ volatile("msr msplim, %0" : : "r"(pawl_stack_limit));
    }
    /* Even a library that is built without the FPU may be linked with firmware that uses it. */
    if (PAWL_PORT_HAS_FPU) {
        CPACR |= CPACR_FPU;
        pawl_synchronise();
    }

    /* Volatile, or the compiler calls memcpy and memset, which small firmware does without. */
    const uint32_t *source = pawl_data_image;
    for (volatile uint32_t *word = pawl_data_start; word != pawl_bss_end; word++) {
        *word = (uintptr_t)word < (uintptr_t)pawl_data_end ? *source++ : 0;
    }
    __asm__ volatile("" ::: "memory");
    pawl_port_start();
}
