/* Faults and backtraces on a Cortex-M33, for a port that runs the step player. */
#pragma once

#include <stdint.h>

/* The firmware's registers at an exception: what its entry saves, below what the core stacked. */
typedef struct {
    uint32_t r4_to_r11[8];
    uint32_t padding, exception_return;
    uint32_t r0_to_r3[4], r12, lr, pc, xpsr;
} pawl_exception_frame;

/* Lets a debugger unwind through the vector. Without -g the directives would be errors. */
#ifdef __GCC_HAVE_DWARF2_CFI_ASM
#define PAWL_FRAME_FOR_DEBUGGERS                                                                   \
    ".cfi_adjust_cfa_offset 40\n\t"                                                                \
    ".cfi_rel_offset lr, 36\n\t"                                                                   \
    ".irp n, 4, 5, 6, 7, 8, 9, 10, 11\n\t"                                                         \
    ".cfi_rel_offset \\n, 4 * (\\n - 4)\n\t"                                                       \
    ".endr\n\t"
#else
#define PAWL_FRAME_FOR_DEBUGGERS
#endif

/* Defines a vector that calls `void handler(const pawl_exception_frame *)`. */
#define PAWL_FRAMED_VECTOR(name, handler)                                                          \
    __attribute__((naked)) void name(void)                                                         \
    {                                                                                              \
        __asm__("push {r4-r12, lr}\n\t" PAWL_FRAME_FOR_DEBUGGERS "mov r0, sp\n\t"                  \
                "bl " #handler "\n\t"                                                              \
                "pop {r4-r12, pc}");                                                               \
    }

/* While this is set, backtraces start from it and not from their caller. */
extern const pawl_exception_frame *pawl_interrupted;

typedef struct {
    uintptr_t start, end;
} pawl_address_range;

/* From now on a stray access or a division by zero faults: code is read-only, and nothing exists
   but it, RAM and the peripherals. */
void pawl_faults_start(pawl_address_range code, pawl_address_range ram,
                       pawl_address_range peripherals);

/* For the HardFault vector, to which every fault escalates. */
void pawl_fault_vector(void);
