/* The hooks that `pawl hook-calls` adds to gcc's assembly. The compiler knows nothing of them, so
   they keep every register. */
#include "access.h"

#if defined(__x86_64__)

/* A hook's kind is one of these, or else its size, which is negative for a store. */
enum { KIND_COPY = 0, KIND_BLOCK = 32 };

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the compiler names it. */
void __sanitizer_cov_trace_pc(void);

typedef struct {
    uint64_t rax, rcx, rdx;
    void *rsi, *rdi;
    uint64_t r8, r9, r10;
    void *r11;
    uint64_t flags, rbp;
    int64_t kind;
    const void *code;
} saved_registers;

void pawl_hook_call(const saved_registers *saved)
{
    if (saved->kind == KIND_BLOCK) {
        __sanitizer_cov_trace_pc();
    } else if (saved->kind > KIND_COPY) {
        pawl_access_load(saved->r11, (size_t)saved->kind, saved->code);
    } else if (saved->kind < KIND_COPY) {
        pawl_access_store(saved->r11, (size_t)-saved->kind, saved->code);
    } else {
        /* As gcc announces a copy. In a trial the second hook is what ends it. */
        pawl_access_store(saved->rdi, saved->rcx * sizeof(uint64_t), saved->code);
        pawl_access_load(saved->rsi, saved->rcx * sizeof(uint64_t), saved->code);
    }
}

__asm__(".macro pawl_hook name, kind\n"
        "    .globl \\name\n"
        "\\name:\n"
        "    push $\\kind\n"
        "    jmp pawl_hook_any\n"
        ".endm\n"
        ".text\n"
        "pawl_hook pawl_hook_copy, 0\n"
        "pawl_hook pawl_hook_block, 32\n"
        ".irp size, 1, 2, 4, 8, 16\n"
        "    pawl_hook pawl_hook_load\\size, \\size\n"
        "    pawl_hook pawl_hook_store\\size, -\\size\n"
        ".endr\n"
        "pawl_hook_any:\n"
        "    .cfi_startproc\n"
        "    push %rbp\n"
        "    mov %rsp, %rbp\n"
        "    .cfi_def_cfa %rbp, 24\n"
        "    .cfi_offset %rbp, -24\n"
        "    pushf\n"
        "    .irp register, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax\n"
        "    push %\\register\n"
        "    .endr\n"
        "    mov %rsp, %rdi\n"
        "    sub $256, %rsp\n"
        "    and $-16, %rsp\n"
        "    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
        "    movaps %xmm\\n, 16 * \\n(%rsp)\n"
        "    .endr\n"
        "    call pawl_hook_call\n"
        "    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
        "    movaps 16 * \\n(%rsp), %xmm\\n\n"
        "    .endr\n"
        "    lea -80(%rbp), %rsp\n"
        "    .irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11\n"
        "    pop %\\register\n"
        "    .endr\n"
        "    popf\n"
        "    pop %rbp\n"
        "    lea 8(%rsp), %rsp\n"
        "    ret\n"
        "    .cfi_endproc\n");

#endif
