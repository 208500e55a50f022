/* The port to the target `m33`. Each device is a call on the machine's virtual board. */
#include <pawl/driver/counter.h>
#include <pawl/harness/harness.h>
#include <pawl/harness/post_mortem.h>
#include <pawl/harness/soft_io.h>
#include <pawl/port/port.h>
#include <pawl/watchdog.h>
#include <pawl_libc.h>

#define CCR PAWL_REGISTER(0xE000ED14)

enum { CCR_TRAP_DIVISION = 1 << 4 };

static uint64_t ask_with_two(pawl_m33_call call, uint32_t first, uint32_t second)
{
    return pawl_host_ask(call, first | (uint64_t)second << 32);
}

/* ---- Time ---- */

pawl_instant pawl_now(void)
{
    return (pawl_instant){pawl_host_ask(PAWL_M33_READ_CLOCK, 0)};
}

void pawl_port_sleep(void)
{
    if (pawl_counters) {
        pawl_player_choose_depth();
    }
    __asm__ volatile("wfi" ::: "memory");
}

void pawl_work(pawl_duration duration)
{
    while (duration.us) {
        duration.us = pawl_host_ask(PAWL_HOST_WORK, duration.us);
        __asm__ volatile("" ::: "memory"); /* Handlers and other threads may change anything. */
    }
}

void pawl_port_watchdog_feed(uint32_t timeout_us)
{
    pawl_host_ask(PAWL_M33_WATCHDOG_FEED, timeout_us);
}

void pawl_port_watchdog_start(uint32_t timeout_us)
{
    pawl_port_watchdog_feed(timeout_us);
}

bool pawl_watchdog_caused_reset(void)
{
    return (uint32_t)pawl_host_ask(PAWL_M33_WATCHDOG_CAUSED_RESET, 0);
}

/* ---- Pins ---- */

void pawl_port_gpio_input(unsigned pin, pawl_pull pull)
{
    ask_with_two(PAWL_M33_GPIO_INPUT, pin, pull);
}

void pawl_port_gpio_output(unsigned pin, bool level)
{
    ask_with_two(PAWL_M33_GPIO_OUTPUT, pin, level);
}

bool pawl_port_gpio_read(unsigned pin)
{
    return (uint32_t)pawl_host_ask(PAWL_M33_GPIO_READ, pin);
}

void pawl_port_gpio_write(unsigned pin, bool level)
{
    ask_with_two(PAWL_M33_GPIO_WRITE, pin, level);
}

void pawl_port_gpio_toggle(unsigned pin)
{
    pawl_host_ask(PAWL_M33_GPIO_TOGGLE, pin);
}

void pawl_port_gpio_hold_low(unsigned pin, bool holds)
{
    ask_with_two(PAWL_M33_GPIO_HOLD_LOW, pin, holds);
}

void pawl_port_gpio_listen(unsigned pin, unsigned edges)
{
    ask_with_two(PAWL_M33_GPIO_LISTEN, pin, edges);
}

/* For modelled hardware. */
void pawl_harness_drive_pin(unsigned pin, unsigned level)
{
    ask_with_two(PAWL_M33_DRIVE_PIN, pin, level);
}

static void pins_interrupt(void)
{
    for (uint64_t taken; (taken = pawl_host_ask(PAWL_M33_TAKE_EDGES, 0)) >> 32;) {
        pawl_gpio_edges_seen((uint32_t)taken, (uint32_t)(taken >> 32));
    }
}

/* ---- The console ---- */

bool pawl_port_uart_get(uint8_t *byte)
{
    const uint64_t received = pawl_host_ask(PAWL_M33_UART_GET, 0);
    if (received) {
        *byte = (uint8_t)received;
    }
    return received;
}

bool pawl_port_uart_put(uint8_t byte)
{
    return (uint32_t)pawl_host_ask(PAWL_M33_UART_PUT, byte);
}

void pawl_port_uart_listen(pawl_uart_direction direction)
{
    pawl_host_ask(PAWL_M33_UART_LISTEN, direction);
}

void pawl_libc_await_transmitter(void)
{
    const uint64_t wait_us = pawl_host_ask(PAWL_M33_UART_ROOM_IN, 0);
    if (wait_us) {
        pawl_host_ask(PAWL_HOST_WORK, wait_us);
    }
}

static void receive_interrupt(void)
{
    pawl_uart_ready(PAWL_UART_RECEIVE);
}

static void transmit_interrupt(void)
{
    pawl_uart_ready(PAWL_UART_TRANSMIT);
}

/* ---- The start and the end. The machine reports a fault by itself. ---- */

static void unexpected_interrupt(void)
{
    pawl_fail(PAWL_FAULT_MISUSE, "an enabled interrupt line is pending, but has no handler", NULL,
              NULL);
}

static void unexpected_exception(void)
{
    const unsigned vector = pawl_active_vector();
    pawl_fail(PAWL_FAULT_CRASH,
              vector == PAWL_SVC_VECTOR       ? "there is an SVC, but no SVC_Handler"
              : vector == PAWL_PENDSV_VECTOR  ? "PendSV is pending, but there is no PendSV_Handler"
              : vector == PAWL_SYSTICK_VECTOR ? "SysTick ticks, but there is no SysTick_Handler"
                                              : "an exception is pending, but has no handler",
              NULL, NULL);
}

/* Firmware that links no driver has only the console's input to take. */
__attribute__((weak)) void pawl_soft_io_interrupt(void)
{
    pawl_soft_io_call((pawl_soft_request){.operation = PAWL_SOFT_TAKE_SOURCE}, NULL);
}

PAWL_WEAK_SYSTEM_HANDLERS(unexpected_exception);

#pragma GCC diagnostic ignored "-Woverride-init"
__attribute__((section(".vectors"), used)) const pawl_vector pawl_vectors[] = {
    (pawl_vector)pawl_stack_top,
    pawl_reset,
    [2 ... PAWL_SYSTEM_VECTORS - 1] = unexpected_exception,
    PAWL_SYSTEM_HANDLER_VECTORS,
    [PAWL_IRQ_VECTOR(0)... PAWL_IRQ_VECTOR(PAWL_PORT_LINE_COUNT - 1)] = unexpected_interrupt,
    pawl_alarm_rang,
    pins_interrupt,
    receive_interrupt,
    transmit_interrupt,
    pawl_soft_io_interrupt,
};

void pawl_port_irq_attach(unsigned line, void (*handler)(void), unsigned priority)
{
    pawl_nvic_set_vector(PAWL_IRQ_VECTOR(line), handler);
    pawl_nvic_set_priority(line, priority);
}

/* Inlined, it could bring floating-point code to where the FPU is still off. */
PAWL_NOINLINE void pawl_port_start(void)
{
    CCR |= CCR_TRAP_DIVISION;
    for (unsigned irq = PAWL_PORT_LINE_COUNT; irq < PAWL_PORT_IRQ_COUNT; irq++) {
        pawl_nvic_set_priority(irq, PAWL_IRQ_PRIORITY_MAX);
        pawl_nvic_write(PAWL_NVIC_ENABLE, irq);
    }
    pawl_run_main();
}

/* A debugger stops here. */
/* NOLINTNEXTLINE(clang-diagnostic-unknown-attributes): gcc builds this. */
__attribute__((noipa)) void pawl_fail(pawl_fault fault, const char *message, const pawl_site *site,
                                      const pawl_site *earlier)
{
    for (;;) {
        pawl_host_tell(PAWL_HOST_FAIL, fault, (uintptr_t)message, (uintptr_t)site,
                       (uintptr_t)earlier);
    }
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the C library ends in this. */
PAWL_FOR_LIBRARIES void _exit(int status)
{
    if (status == 0) {
        pawl_check_exit();
    }
    for (;;) {
        pawl_host_ask(PAWL_HOST_EXIT, (uint32_t)status);
    }
}
