/* A project that knows nothing of Pawl, for any Cortex-M. */
#pragma once

#include <assert.h>
#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))

enum { SYS_WRITE0 = 0x04, SYS_READC = 0x07, SYS_EXIT = 0x18, SYS_EXIT_EXTENDED = 0x20 };
enum { APPLICATION_EXIT = 0x20026 };

uint32_t semihost(uint32_t operation, const void *argument);
void print(const char *text);
_Noreturn void finish(int status);

static inline int read_byte(void)
{
    int byte;
    while ((byte = (int)semihost(SYS_READC, 0)) < 0) {
    }
    return byte;
}

static inline void enable_line(unsigned line, uint8_t priority)
{
    REGISTER(0xE000E400 + (line & ~3U)) |= (uint32_t)priority << line % 4 * 8;
    REGISTER(0xE000E100 + line / 32 * 4) = 1U << line % 32;
}

static inline void mask(void)
{
    __asm__ volatile("cpsid i" ::: "memory");
}

static inline void unmask(void)
{
    __asm__ volatile("cpsie i; isb" ::: "memory");
}

static inline void start_tick(uint32_t cycles)
{
    REGISTER(0xE000E014) = cycles - 1;
    REGISTER(0xE000E018) = 0;
    REGISTER(0xE000E010) = 7;
}
