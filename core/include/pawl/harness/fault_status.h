/* The bits of a Cortex-M's fault status register, and what they mean in words. Ports and the
   machine share this. */
#pragma once

#include <stdint.h>

enum {
    PAWL_CFSR_FETCH = 1 << 0,
    PAWL_CFSR_ADDRESS_KNOWN = 1 << 7,
    PAWL_CFSR_ACCESS = 1 << 1 | PAWL_CFSR_ADDRESS_KNOWN,
    PAWL_CFSR_UNSTACKING = 1 << 3,
    PAWL_CFSR_STACKING = 1 << 4,
    PAWL_CFSR_BUS_FETCH = 1 << 8,
    PAWL_CFSR_BUS_ACCESS = 1 << 9 | 1 << 10,
    PAWL_CFSR_UNDEFINED = 1 << 16,
    PAWL_CFSR_INVALID_STATE = 1 << 17,
    PAWL_CFSR_INVALID_RETURN = 1 << 18,
    PAWL_CFSR_NO_FPU = 1 << 19,
    PAWL_CFSR_STACK_OVERFLOW = 1 << 20,
    PAWL_CFSR_UNALIGNED = 1 << 24,
    PAWL_CFSR_DIVISION = 1 << 25,
};

static inline const char *pawl_fault_describe(uint32_t status, uint32_t address)
{
    enum { NULL_PAGE_SIZE = 4096 };
    if (status & PAWL_CFSR_STACK_OVERFLOW) {
        return "stack overflow";
    }
    if (status & PAWL_CFSR_DIVISION) {
        return "division by zero";
    }
    if (status & PAWL_CFSR_UNALIGNED) {
        return "an unaligned access";
    }
    if (status & (PAWL_CFSR_FETCH | PAWL_CFSR_BUS_FETCH | PAWL_CFSR_INVALID_STATE)) {
        return "a jump through a null or invalid pointer";
    }
    if (status & PAWL_CFSR_ADDRESS_KNOWN && address < NULL_PAGE_SIZE) {
        return "access through a null or invalid pointer";
    }
    if (status & (PAWL_CFSR_STACKING | PAWL_CFSR_UNSTACKING | PAWL_CFSR_INVALID_RETURN)) {
        return "an exception finds its stack wrecked";
    }
    return status & (PAWL_CFSR_ACCESS | PAWL_CFSR_BUS_ACCESS)
               ? "access to memory that it may not touch"
               : "a trap or an illegal instruction";
}
