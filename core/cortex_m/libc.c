/* What picolibc needs from the system: its streams, its ways to fail, and a call of main. */
#include <pawl/scheduler.h>

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv);

/* NOLINTBEGIN(bugprone-reserved-identifier): the C library names these. */
void __libc_init_array(void);

void __assert_func(const char *file, int line, const char *function PAWL_UNUSED,
                   const char *condition)
{
    pawl_fail(PAWL_FAULT_ASSERT, "assertion failed", &(pawl_site){file, condition, (uint32_t)line},
              NULL);
}

/* Finds the running thread's errno and its like, so that a switch need do nothing for them. The ABI
   leaves it r0 and r12 alone. */
__attribute__((naked)) void __aeabi_read_tp(void)
{
    __asm__("ldr r0, =pawl_threads\n\t"
            "ldr r0, [r0]\n\t"
            "cbz r0, 1f\n\t"
            "ldr r0, [r0, %0]\n\t"
            "ldr r0, [r0, %1]\n\t"
            "cbnz r0, 2f\n"
            "1:\n\t"
            "ldr r0, =pawl_tls_start\n"
            "2:\n\t"
            "ldr r12, =__arm32_tls_tcb_offset\n\t"
            "sub r0, r12\n\t"
            "bx lr"
            :
            : "i"(offsetof(pawl_scheduler, current)), "i"(offsetof(pawl_thread, stack.memory)));
}
/* NOLINTEND(bugprone-reserved-identifier) */

void abort(void)
{
    pawl_fail(PAWL_FAULT_CRASH, "abort was called", NULL, NULL);
}

void pawl_run_main(void)
{
    static char *arguments[] = {"firmware", NULL};
    __libc_init_array();
    exit(main(1, arguments));
}

static int put_character(char character, FILE *stream PAWL_UNUSED)
{
    for (bool sent = false; !sent;) {
        const uint32_t state = pawl_critical_enter();
        sent = pawl_port_uart_put((uint8_t)character);
        pawl_critical_exit(state);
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
FILE *const stdin = &console;
FILE *const stdout = &console;
FILE *const stderr = &console;
