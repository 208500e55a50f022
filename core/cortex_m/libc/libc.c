/* What picolibc needs from the system: its streams, its ways to fail, and a call of main. */
#include <pawl_libc.h>

#include <pawl/driver/wait.h>
#include <pawl/harness/post_mortem.h>
#include <pawl/harness/trace.h>
#include <pawl_host.h>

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

static uintptr_t thread_pointer(void)
{
    const char *own = pawl_cpu.threads ? pawl_cpu.threads->current->stack.memory : NULL;
    return (uintptr_t)(own ? own : pawl_tls_start) - (uintptr_t)__arm32_tls_tcb_offset;
}

/* Finds the running thread's errno and its like, so that a switch need do nothing for them. The ABI
   leaves it r0 and r12 alone. */
PAWL_FOR_LIBRARIES __attribute__((naked)) void __aeabi_read_tp(void)
{
    __asm__("push {r1-r3, lr}; bl %c0; pop {r1-r3, pc}" : : "i"(thread_pointer));
}

/* 64-bit division is in software, and calls this. */
PAWL_FOR_LIBRARIES long long __aeabi_ldiv0(long long quotient PAWL_UNUSED)
{
    pawl_fail(PAWL_FAULT_CRASH, "division by zero", NULL, NULL);
}
/* NOLINTEND(bugprone-reserved-identifier) */

PAWL_FOR_LIBRARIES void abort(void)
{
    pawl_fail(PAWL_FAULT_CRASH, "abort was called", NULL, NULL);
}

static const pawl_task_layout *task_layout(void)
{
#if PAWL_CHECKED
    static const pawl_task_layout layout = {
        .running = (uintptr_t)&pawl_running,
        .running_size = sizeof pawl_running,
        .running_task = offsetof(pawl_running_task, task),
        .running_context = offsetof(pawl_running_task, context),
        .running_stack_top = offsetof(pawl_running_task, stack_top),
        .first_spawned = (uintptr_t)&pawl_first_spawned,
        .root = offsetof(pawl_task, root),
        .name = offsetof(pawl_task, name),
        .instance = offsetof(pawl_task, instance),
        .is_thread = offsetof(pawl_task, is_thread),
        .state = offsetof(pawl_task, waiter.state),
        .site = offsetof(pawl_task, site),
        .next_spawned = offsetof(pawl_task, next_spawned),
        .summarize = (uintptr_t)pawl_task_summarize,
        .summarize_call = (uintptr_t)pawl_call_summarize,
        .find_lock_cycle = (uintptr_t)pawl_find_lock_cycle,
    };
    return &layout;
#else
    return NULL;
#endif
}

void pawl_run_main(void)
{
    static char *arguments[] = {"firmware", NULL};
    pawl_host_ask(PAWL_HOST_START, (uintptr_t)task_layout());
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
