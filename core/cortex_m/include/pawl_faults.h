/* Faults and backtraces on a Cortex-M33, for a port that runs the step player. */
#pragma once

#include <pawl/port/port.h>

PAWL_BEGIN_DECLS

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

/* Pushes a pawl_exception_frame, and leaves its address in r0. The rest lets a debugger unwind into
   the interrupted code, for QEMU does not show it PSP: r4 is the stacked registers, r5 the stack
   pointer above them, and each escape says that a register lies at an offset from r4. */
/* clang-format off */
#define PAWL_PUSH_FRAME                                                                            \
    "push {r4-r12, lr}; mov r0, sp;"                                                               \
    PAWL_FOR_DEBUGGERS(                                                                            \
        "mov r6, sp; tst lr, #4; ite eq; addeq r4, sp, #40; mrsne r4, psp;"                        \
        "ldr r5, [r4, #28]; ubfx r5, r5, #9, #1; add r5, r4, r5, lsl #2; add r5, #32;"             \
        "tst lr, #16; it eq; addeq r5, #72;"                                                       \
        ".cfi_signal_frame; .cfi_return_column pc; .cfi_def_cfa r6, 40; .cfi_register sp, r5;"     \
        ".irp n, 4, 5, 6, 7, 8, 9, 10, 11; .cfi_rel_offset \\n, 4 * (\\n - 4); .endr;"             \
        ".irp n, 0, 1, 2, 3; .cfi_escape 0x10, \\n, 2, 0x74, 4 * \\n; .endr;"                      \
        ".cfi_escape 0x10, 12, 2, 0x74, 16, 0x10, 14, 2, 0x74, 20, 0x10, 15, 2, 0x74, 24;")
/* clang-format on */

/* Defines a vector that calls `void handler(const pawl_exception_frame *)`. */
#define PAWL_FRAMED_VECTOR(name, handler)                                                          \
    __attribute__((naked)) void name(void)                                                         \
    {                                                                                              \
        __asm__(PAWL_PUSH_FRAME "bl " #handler "; pop {r4-r12, pc}");                              \
    }

/* While this is set, backtraces start from it and not from their caller. */
extern const pawl_exception_frame *pawl_interrupted;

/* Whether a stack has overflowed; and whether that kept the core from stacking its registers. */
bool pawl_stack_overflowed(void);
bool pawl_stacking_failed(const pawl_exception_frame *frame);

/* As pawl_fail, but it blames the task or thread that was interrupted, if one was. */
PAWL_NORETURN void pawl_fail_interrupted(pawl_fault fault, const char *message);

typedef struct {
    uintptr_t start, end;
} pawl_address_range;

/* From now on a stray access or a division by zero faults: code is read-only, and nothing exists
   but it, RAM and the peripherals. */
void pawl_faults_start(pawl_address_range code, pawl_address_range ram,
                       pawl_address_range peripherals);

/* For the HardFault vector, to which every fault escalates. */
void pawl_fault_vector(void);

PAWL_END_DECLS
