#include "chip.h"

extern uint32_t stack_top[], data_start[], data_end[], bss_end[];
extern const uint32_t data_image[];

int main(void);

uint32_t semihost(uint32_t operation, const void *argument)
{
    register uint32_t r0 __asm__("r0") = operation;
    register const void *r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xAB" : "+r"(r0) : "r"(r1) : "memory");
    return r0;
}

void print(const char *text)
{
    semihost(SYS_WRITE0, text);
}

void finish(int status)
{
    for (;;) {
        semihost(SYS_EXIT_EXTENDED, (const uint32_t[]){APPLICATION_EXIT, (uint32_t)status});
    }
}

void Reset_Handler(void)
{
#if defined(__ARM_FP) && !defined(FORGETS_FPU)
    REGISTER(0xE000ED88) |= 0xF << 20;
    __asm__ volatile("dsb; isb");
#endif
#ifdef FORGETS_BSS
#define bss_end data_end
#endif
    const uint32_t *source = data_image;
    for (volatile uint32_t *word = data_start; word != bss_end; word++) {
        *word = word < data_end ? *source++ : 0;
    }
    finish(main());
}

void Default_Handler(void)
{
    for (;;) {
    }
}

#define DEFAULT __attribute__((weak, alias("Default_Handler")))
DEFAULT void HardFault_Handler(void);
DEFAULT void SVC_Handler(void);
DEFAULT void PendSV_Handler(void);
DEFAULT void SysTick_Handler(void);
DEFAULT void TIMER_IRQHandler(void);
DEFAULT void UART_IRQHandler(void);

__attribute__((section(".vectors"), used)) static void (*const vectors[64])(void) = {
    (void (*)(void))stack_top,   Reset_Handler,
    [3] = HardFault_Handler,     [11] = SVC_Handler,
    [14] = PendSV_Handler,       [15] = SysTick_Handler,
    [16 + 5] = TIMER_IRQHandler, [16 + 37] = UART_IRQHandler,
};
