/* A runtime that is not Pawl's, for the boards of QEMU: vectors, start-up, and newlib's hooks. */
#include <pawl/port/port.h>
#include <pawl/test.h>

#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): newlib and the linker script name these. */
extern char __data_start[], __data_end[], __data_image[], __bss_end[], __stack_top[];
void __libc_init_array(void);
void initialise_monitor_handles(void);
int main(void);

uint32_t SystemCoreClock = CORE_HERTZ;

void _init(void)
{
}

void _fini(void)
{
}

/* The usual one refuses to grow past the stack pointer, which a thread has below the heap. */
void *_sbrk(ptrdiff_t growth)
{
    static char *end = __bss_end;
    end += growth;
    return end - growth;
}

void Reset_Handler(void)
{
#ifdef __ARM_FP
    PAWL_REGISTER(0xE000ED88) |= 0xF << 20;
    pawl_synchronise();
#endif
    memcpy(__data_start, __data_image, (size_t)(__data_end - __data_start));
    memset(__data_end, 0, (size_t)(__bss_end - __data_end));
    initialise_monitor_handles();
    pawl_port_start_clock(CORE_HERTZ);
    __libc_init_array();
    exit(main());
}

static void Default_Handler(void)
{
    _Exit(100 + (int)pawl_active_vector());
}

PAWL_WEAK_SYSTEM_HANDLERS(Default_Handler);

#pragma GCC diagnostic ignored "-Woverride-init"
__attribute__((section(".isr_vector"), used)) static const pawl_vector table[] = {
    (pawl_vector)__stack_top,
    Reset_Handler,
    [2 ... PAWL_IRQ_VECTOR(PAWL_PORT_IRQ_COUNT - 1)] = Default_Handler,
    PAWL_SYSTEM_HANDLER_VECTORS,
};
/* NOLINTEND(bugprone-reserved-identifier) */

unsigned pawl_test_choose(unsigned n)
{
    static uint32_t state;
    state = state * 1664525U + 1013904223U;
    return (state >> 16) % n;
}
