#include "stack_switch.h"

#if defined(__x86_64__)

/* Six registers, the address to go on from, and a null return address that ends backtraces. */
enum { FRAME_WORDS = 8, ENTRY_WORD = 6 };

__asm__(".text\n"
        ".globl pawl_stack_switch\n"
        "pawl_stack_switch:\n"
        "    .irp register, rbp, rbx, r12, r13, r14, r15\n"
        "    push %\\register\n"
        "    .endr\n"
        "    mov %rsp, (%rdi)\n"
        "    mov %rsi, %rsp\n"
        "    .irp register, r15, r14, r13, r12, rbx, rbp\n"
        "    pop %\\register\n"
        "    .endr\n"
        "    ret\n");

#elif defined(__aarch64__)

/* Twenty registers, of which the link register starts null; and the address to go on from. */
enum { FRAME_WORDS = 22, ENTRY_WORD = 20 };

__asm__(".macro pawl_pairs operation\n"
        "    \\operation x19, x20, [sp]\n"
        "    \\operation x21, x22, [sp, #16]\n"
        "    \\operation x23, x24, [sp, #32]\n"
        "    \\operation x25, x26, [sp, #48]\n"
        "    \\operation x27, x28, [sp, #64]\n"
        "    \\operation x29, x30, [sp, #80]\n"
        "    \\operation d8, d9, [sp, #96]\n"
        "    \\operation d10, d11, [sp, #112]\n"
        "    \\operation d12, d13, [sp, #128]\n"
        "    \\operation d14, d15, [sp, #144]\n"
        ".endm\n"
        ".text\n"
        ".globl pawl_stack_switch\n"
        "pawl_stack_switch:\n"
        "    sub sp, sp, #176\n"
        "    pawl_pairs stp\n"
        "    stp x30, xzr, [sp, #160]\n"
        "    mov x16, sp\n"
        "    str x16, [x0]\n"
        "    mov sp, x1\n"
        "    pawl_pairs ldp\n"
        "    ldr x16, [sp, #160]\n"
        "    add sp, sp, #176\n"
        "    ret x16\n");

#else
#error "the simulator runs on x86-64 and AArch64"
#endif

void *pawl_stack_prepare(uintptr_t top, void (*entry)(void))
{
    uintptr_t *frame = (uintptr_t *)top - FRAME_WORDS;
    frame[ENTRY_WORD] = (uintptr_t)entry;
    return frame;
}
