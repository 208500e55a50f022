/* How a workload gives its verdict. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

static inline _Noreturn void end_emulation(bool passed)
{
    register uint32_t operation __asm__("r0") = 0x18;
    register uint32_t reason __asm__("r1") = passed ? 0x20026 : 0x20023;
    for (;;) {
        __asm__ volatile("bkpt 0xab" : : "r"(operation), "r"(reason));
    }
}
