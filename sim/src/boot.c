/* Before and after main, and the link: a socket that `pawl` passes in. */
#include "sim.h"

#include <pawl/harness/parts.h>
#include <pawl/harness/post_mortem.h>
#include <pawl/harness/soft_io.h>

#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { EXIT_NO_LINK = 2 };

void pawl_sim_end_process(int status)
{
    syscall(SYS_exit_group, status);
    __builtin_unreachable();
}

static _Noreturn void lose_link(void)
{
    dprintf(STDERR_FILENO, "This is firmware for Pawl's simulator; start it with `pawl run`.\n");
    pawl_sim_end_process(EXIT_NO_LINK);
}

/* By system call, since firmware may well have a `read` or `write` of its own. */
void pawl_harness_send(const void *bytes, size_t size)
{
    for (const char *next = bytes; size;) {
        const ssize_t sent = syscall(SYS_write, PAWL_SIM_LINK_FD, next, size);
        if (sent <= 0) {
            lose_link();
        }
        next += sent;
        size -= (size_t)sent;
    }
}

void pawl_harness_receive(void *bytes, size_t size)
{
    for (char *next = bytes; size;) {
        const ssize_t received = syscall(SYS_read, PAWL_SIM_LINK_FD, next, size);
        if (received <= 0) {
            lose_link();
        }
        next += received;
        size -= (size_t)received;
    }
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier): gcov's, which only --coverage links. */
__attribute__((weak)) void __gcov_dump(void);

void pawl_harness_halt(void)
{
    if (__gcov_dump) {
        __gcov_dump();
    }
    pawl_sim_end_process(EXIT_SUCCESS);
}

void pawl_sim_exit(int status)
{
    fflush(stdout);
    pawl_port_mask();
    pawl_sim_activity = PAWL_FIRMWARE_EXITED;
    if (status == 0) {
        pawl_check_exit();
    }
    pawl_player_exited(status);
    for (;;) {
        pawl_sim_advance(PAWL_NEVER_US);
    }
}

/* NOLINTBEGIN(bugprone-reserved-identifier): as on a device, these end the firmware alone. */
__attribute__((weak)) void _exit(int status)
{
    pawl_sim_exit(status);
}

__attribute__((weak)) void _Exit(int status)
{
    _exit(status);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static int exit_status;

static void note_exit(int status, void *unused PAWL_UNUSED)
{
    exit_status = status;
}

/* It runs after the firmware's own destructors. */
__attribute__((destructor(101))) static void firmware_exited(void)
{
    pawl_sim_exit(exit_status);
}

/* It runs before the firmware's own constructors. The linker is told to keep it. */
__attribute__((constructor(101))) void pawl_sim_boot(int argc PAWL_UNUSED, char **argv)
{
    pawl_sim_stack_top = (uintptr_t)argv;
    pawl_sim_fingerprint_start();
    pawl_sim_registers_start();
    pawl_sim_crash_start();
    pawl_sim_console_start();
    on_exit(note_exit, NULL);

    const pawl_setup *setup = pawl_player_connect();
    pawl_virtual_start(setup->start_us, setup->baud);
    pawl_soft_io_limit_console(setup->baud);
    pawl_spin.has_steps = setup->has_steps;
    pawl_spin.work_limit = setup->work_limit;
    pawl_sim_spin_start();
    pawl_player_start(0, pawl_player_take_event);
    pawl_sim_watch_start(setup);
    pawl_parts_start();
    pawl_sim_watchdog_start();
}
