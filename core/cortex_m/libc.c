/* What picolibc needs from the system: its streams, its ways to fail, and a call of main. */
#include "libc.h"

#include <pawl/scheduler.h>

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

/* Firmware may define it with or without parameters, and link-time optimisation compares. */
int main();

/* NOLINTBEGIN(bugprone-reserved-identifier): the C library names these. */
void __libc_init_array(void);

PAWL_FOR_LIBRARIES void __assert_func(const char *file, int line, const char *function PAWL_UNUSED,
                                      const char *condition)
{
    pawl_fail(PAWL_FAULT_ASSERT, "assertion failed", &(pawl_site){file, condition, (uint32_t)line},
              NULL);
}

/* The linker script gives these as addresses. */
extern char pawl_tls_start[], __arm32_tls_tcb_offset[];

/* In C, so that link-time optimisation sees that this only reads `pawl_threads`. */
static uintptr_t thread_pointer(void)
{
    const char *own = pawl_threads ? pawl_threads->current->stack.memory : NULL;
    return (uintptr_t)(own ? own : pawl_tls_start) - (uintptr_t)__arm32_tls_tcb_offset;
}

/* Finds the running thread's errno and its like, so that a switch need do nothing for them. The ABI
   leaves it r0 and r12 alone. */
PAWL_FOR_LIBRARIES __attribute__((naked)) void __aeabi_read_tp(void)
{
    __asm__("push {r1-r3, lr}; bl %c0; pop {r1-r3, pc}" : : "i"(thread_pointer));
}
/* NOLINTEND(bugprone-reserved-identifier) */

PAWL_FOR_LIBRARIES void abort(void)
{
    pawl_fail(PAWL_FAULT_CRASH, "abort was called", NULL, NULL);
}

void pawl_run_main(void)
{
    static char *arguments[] = {"firmware", NULL};
    __libc_init_array();
    exit(main(1, arguments));
}

/* Firmware that runs alone just spins. */
__attribute__((weak)) void pawl_libc_await_transmitter(void)
{
}

static int put_character(char character, FILE *stream PAWL_UNUSED)
{
    for (bool sent = false; !sent;) {
        const uint32_t state = pawl_critical_enter();
        sent = pawl_port_uart_put((uint8_t)character);
        pawl_critical_exit(state);
        if (!sent) {
            pawl_libc_await_transmitter();
        }
    }
    return (uint8_t)character;
}

/* It sleeps between bytes, which saves power on a chip and time in an emulator. */
static int get_character(FILE *stream PAWL_UNUSED)
{
    uint8_t byte;
    for (bool received = false; !received;) {
        const uint32_t state = pawl_critical_enter();
        received = pawl_port_uart_get(&byte);
        if (!received && !pawl_port_in_handler()) {
            pawl_port_uart_listen(PAWL_UART_RECEIVE);
            pawl_port_sleep();
        }
        pawl_critical_exit(state);
    }
    return byte;
}

/* NOLINTNEXTLINE(misc-non-copyable-objects): this is how picolibc's streams are made. */
static FILE console = FDEV_SETUP_STREAM(put_character, get_character, NULL, _FDEV_SETUP_RW);
PAWL_FOR_LIBRARIES FILE *const stdin = &console;
PAWL_FOR_LIBRARIES FILE *const stdout = &console;
PAWL_FOR_LIBRARIES FILE *const stderr = &console;
