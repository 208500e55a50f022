/* The link, through semihosting on pipes that `pawl` hands to QEMU. A call stops the core, and with
   it virtual time, for as long as it takes. */
#include "board.h"

enum { SYS_OPEN = 0x01, SYS_WRITE = 0x05, SYS_READ = 0x06, SYS_EXIT = 0x18 };
enum { MODE_READ = 1, MODE_WRITE = 5, EXIT_NORMAL = 0x20026, EXIT_ERROR = 0x20023 };

static uintptr_t from_client, to_client, to_uart;

static uintptr_t call(uintptr_t operation, uintptr_t argument)
{
    register uintptr_t r0 __asm__("r0") = operation;
    register uintptr_t r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
    return r0;
}

static _Noreturn void stop(uintptr_t reason)
{
    for (;;) {
        call(SYS_EXIT, reason);
    }
}

static uintptr_t open_pipe(const char *path, uintptr_t mode)
{
    return call(SYS_OPEN, (uintptr_t)(uintptr_t[]){(uintptr_t)path, mode, __builtin_strlen(path)});
}

void pawl_semihosting_start(void)
{
    from_client = open_pipe("/dev/fd/3", MODE_READ);
    to_client = open_pipe("/dev/fd/4", MODE_WRITE);
    to_uart = open_pipe("/dev/fd/5", MODE_WRITE);
}

static void transfer(uintptr_t operation, uintptr_t file, uintptr_t address, size_t size)
{
    while (size) {
        const size_t left = call(operation, (uintptr_t)(uintptr_t[]){file, address, size});
        if (left >= size) {
            stop(EXIT_ERROR);
        }
        address += size - left;
        size = left;
    }
}

void pawl_harness_send(const void *bytes, size_t size)
{
    transfer(SYS_WRITE, to_client, (uintptr_t)bytes, size);
}

void pawl_harness_receive(void *bytes, size_t size)
{
    transfer(SYS_READ, from_client, (uintptr_t)bytes, size);
}

void pawl_semihosting_send_to_uart(uint8_t byte)
{
    transfer(SYS_WRITE, to_uart, (uintptr_t)&byte, 1);
}

void pawl_harness_halt(void)
{
    stop(EXIT_NORMAL);
}
