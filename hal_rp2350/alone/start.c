/* Firmware that runs alone: its vector table, and all that comes before and after main. */
#include "console.h"
#include "hooks.h"

#include <pawl/driver/counter.h>
#include <pawl/driver/wait.h>
#include <pawl/harness/harness.h>
#include <pawl/harness/post_mortem.h>
#include <pawl_faults.h>

#include <stdio.h>

static void unexpected_interrupt(void)
{
    pawl_fail(PAWL_FAULT_MISUSE, "an enabled interrupt line is pending, but has no handler", NULL,
              NULL);
}

/* Or they would pull in the threads. */
#pragma weak SVC_Handler
#pragma weak PendSV_Handler

/* A driver that the firmware does not use is not linked. */
#define IF_LINKED __attribute__((weak, alias("unexpected_interrupt")))
IF_LINKED void pawl_i2c0_interrupt(void);
IF_LINKED void pawl_i2c1_interrupt(void);
IF_LINKED void pawl_spi0_interrupt(void);
IF_LINKED void pawl_spi1_interrupt(void);
IF_LINKED void pawl_adc_interrupt(void);
IF_LINKED void pawl_second_uart_interrupt(void);

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Woverride-init"
__attribute__((section(".vectors"), used)) const pawl_vector pawl_vectors[] = {
    (pawl_vector)pawl_stack_top,
    pawl_reset,
    [2 ... PAWL_SYSTEM_VECTORS - 1] = pawl_fault_vector,
    PAWL_SYSTEM_HANDLER_VECTORS,
    [PAWL_IRQ_VECTOR(0)... PAWL_IRQ_VECTOR(PAWL_PORT_IRQ_COUNT - 1)] = unexpected_interrupt,
    [PAWL_IRQ_VECTOR(IRQ_TIMER)] = pawl_timer_interrupt,
    [PAWL_IRQ_VECTOR(IRQ_DMA)] = pawl_dma_interrupt,
    [PAWL_IRQ_VECTOR(IRQ_USB)] = pawl_console_usb_interrupt,
    [PAWL_IRQ_VECTOR(IRQ_PINS)] = pawl_pins_interrupt,
    [PAWL_IRQ_VECTOR(IRQ_UART0)] = pawl_uart_driver_interrupt,
    [PAWL_IRQ_VECTOR(IRQ_UART0 + 1)] = pawl_second_uart_interrupt,
    [PAWL_IRQ_VECTOR(IRQ_SPI0)] = pawl_spi0_interrupt,
    [PAWL_IRQ_VECTOR(IRQ_SPI0 + 1)] = pawl_spi1_interrupt,
    [PAWL_IRQ_VECTOR(IRQ_ADC)] = pawl_adc_interrupt,
    [PAWL_IRQ_VECTOR(IRQ_I2C0)] = pawl_i2c0_interrupt,
    [PAWL_IRQ_VECTOR(IRQ_I2C0 + 1)] = pawl_i2c1_interrupt,
    [PAWL_IRQ_VECTOR(IRQ_TIMER + FIRST_I2C_ALARM)] = pawl_i2c0_interrupt,
    [PAWL_IRQ_VECTOR(IRQ_TIMER + FIRST_I2C_ALARM + 1)] = pawl_i2c1_interrupt,
};
#pragma GCC diagnostic pop

/* Inlined, it could bring floating-point code to where the FPU is still off. */
PAWL_NOINLINE void pawl_port_start(void)
{
    pawl_chip_start();
    pawl_console_start();
    for (unsigned irq = 0; irq < PAWL_PORT_IRQ_COUNT; irq++) {
        pawl_nvic_set_priority(irq, PAWL_IRQ_PRIORITY_MAX);
        if (pawl_vectors[PAWL_IRQ_VECTOR(irq)] != unexpected_interrupt) {
            pawl_nvic_write(PAWL_NVIC_ENABLE, irq);
        }
    }
    pawl_run_main();
}

void pawl_port_irq_attach(unsigned line, void (*handler)(void), unsigned priority)
{
    const unsigned irq = PAWL_IRQ_OF(line);
    PAWL_REQUIRE(pawl_nvic_vector(PAWL_IRQ_VECTOR(irq)) == unexpected_interrupt,
                 "one of Pawl's own drivers has this interrupt");
    pawl_nvic_set_vector(PAWL_IRQ_VECTOR(irq), handler);
    pawl_nvic_set_priority(irq, priority);
}

static void await_interrupt(void)
{
    __asm__ volatile("dsb\n\twfi" ::: "memory");
}

void pawl_port_sleep(void)
{
    if (pawl_counters) {
        pawl_player_choose_depth();
    }
    await_interrupt();
}

/* It counts the ticks that it sees, and so misses those during which a handler runs. The model
   skips the time instead, since the instructions would do nothing. */
void pawl_work(pawl_duration duration)
{
    while (duration.us && pawl_host_ask(PAWL_MODEL_SKIPS_WORK, 0)) {
        duration.us = pawl_host_ask(PAWL_HOST_WORK, duration.us);
        __asm__ volatile("" ::: "memory");
    }
    for (uint64_t ticks = 0; duration.us && ticks <= duration.us; ticks++) {
        for (const uint32_t tick = TIMER->raw_low; TIMER->raw_low == tick;) {
            __asm__ volatile("" ::: "memory"); /* Handlers and other threads may change anything. */
        }
    }
}

/* The firmware is over, but USB goes on, so that its last words get out and the board can be
   flashed again without its button. It sleeps unless a handler has ended the firmware: no
   interrupt might wake that. */
static _Noreturn void serve_usb(void)
{
    pawl_nvic_keep_only(IRQ_USB);
    for (;;) {
        pawl_nvic_write(PAWL_NVIC_UNPEND, IRQ_USB);
        pawl_usb_poll();
        if (!pawl_port_in_handler()) {
            await_interrupt();
        }
    }
}

static PAWL_ON_MAIN_STACK(tell_exit, int status)
{
    if (status != 0) {
        printf("\npawl: main returned %d\n", status);
    }
    serve_usb();
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the C library ends in this. */
PAWL_FOR_LIBRARIES void _exit(int status)
{
    if (status == 0) {
        pawl_check_exit();
    }
    pawl_host_ask(PAWL_HOST_EXIT, (uint32_t)status);
    tell_exit(status);
    __builtin_unreachable();
}

/* A release build knows no names. */
static void print_thread(void)
{
#if PAWL_CHECKED
    if (pawl_cpu.threads && pawl_current_task() && !pawl_current_task()->waiter.executor->level) {
        const pawl_task *task = &pawl_cpu.threads->current->task;
        printf(task->instance ? "  in thread %s#%lu\n" : "  in thread %s\n", task->name,
               (unsigned long)task->instance);
    }
#endif
}

static void print_site(const char *role, const pawl_site *site)
{
    if (site) {
        printf("  %s %s:%lu: %s\n", role, site->file, (unsigned long)site->line, site->text);
    }
}

static PAWL_ON_MAIN_STACK(tell_failure, const char *message, const pawl_site *site,
                          const pawl_site *earlier)
{
    printf("\npawl: %s\n", message ? message : "the firmware has failed");
    print_thread();
    print_site("at", site);
    print_site("after", earlier);
    if (pawl_interrupted && !pawl_stacking_failed(pawl_interrupted)) {
        printf("  at address 0x%08lx\n", (unsigned long)pawl_stacked(pawl_interrupted)->pc);
    }
    serve_usb();
}

/* A debugger stops here. */
PAWL_FOR_LIBRARIES PAWL_NOINLINE void pawl_fail(pawl_fault fault, const char *message,
                                                const pawl_site *site, const pawl_site *earlier)
{
    pawl_host_tell(PAWL_HOST_FAIL, fault, (uintptr_t)message, (uintptr_t)site, (uintptr_t)earlier);
    tell_failure(message, site, earlier);
    __builtin_unreachable();
}
