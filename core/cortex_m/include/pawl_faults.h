/* Faults and backtraces on a Cortex-M33, for a port that runs the step player. */
#pragma once

#include <pawl/port.h>

/* What the core stacks at an exception. Floating-point state follows, unless the frame is basic. */
typedef struct {
    uint32_t r0_to_r3[4], r12, lr, pc, xpsr;
} pawl_stacked_registers;

/* What a vector's entry saves, on the main stack. */
typedef struct {
    uint32_t r4_to_r11[8];
    uint32_t padding, exception_return;
} pawl_exception_frame;

enum {
    PAWL_RETURN_TO_PSP = 1 << 2,
    PAWL_RETURN_TO_THREAD_MODE = 1 << 3,
    PAWL_RETURN_BASIC_FRAME = 1 << 4,
};

static inline const pawl_stacked_registers *pawl_stacked(const pawl_exception_frame *frame)
{
    const void *stacked = frame + 1;
    if (frame->exception_return & PAWL_RETURN_TO_PSP) {
        __asm__ volatile("mrs %0, psp" : "=r"(stacked));
    }
    return stacked;
}

/* As pawl_active_vector, for the code that was interrupted. */
static inline unsigned pawl_interrupted_vector(const pawl_exception_frame *frame)
{
    const bool was_handler = !(frame->exception_return & PAWL_RETURN_TO_THREAD_MODE);
    return was_handler ? pawl_stacked(frame)->xpsr & 0x1FF : 0;
}

#define PAWL_FRAME_FOR_DEBUGGERS                                                                   \
    PAWL_FOR_DEBUGGERS(".cfi_adjust_cfa_offset 40\n\t"                                             \
                       ".cfi_rel_offset lr, 36\n\t"                                                \
                       ".irp n, 4, 5, 6, 7, 8, 9, 10, 11\n\t"                                      \
                       ".cfi_rel_offset \\n, 4 * (\\n - 4)\n\t"                                    \
                       ".endr\n\t")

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

/* Whether a stack has overflowed; and whether that kept the core from stacking its registers. */
bool pawl_stack_overflowed(void);
bool pawl_stacking_failed(const pawl_exception_frame *frame);

/* As pawl_fail, but it blames the task or thread that was interrupted, if one was. */
_Noreturn void pawl_fail_interrupted(pawl_fault fault, const char *message);

typedef struct {
    uintptr_t start, end;
} pawl_address_range;

/* From now on a stray access or a division by zero faults: code is read-only, and nothing exists
   but it, RAM and the peripherals. */
void pawl_faults_start(pawl_address_range code, pawl_address_range ram,
                       pawl_address_range peripherals);

/* For the HardFault vector, to which every fault escalates. */
void pawl_fault_vector(void);
