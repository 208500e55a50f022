/* The host's program counter and stack pointer, in a signal's mcontext_t. */
#pragma once

#include <ucontext.h>

#if defined(__i386__)
#define HOST_IS_X86 1
#define HOST_PC(registers) ((registers)->gregs[REG_EIP])
#define HOST_SP(registers) ((registers)->gregs[REG_ESP])
#elif defined(__x86_64__)
#define HOST_IS_X86 1
#define HOST_PC(registers) ((registers)->gregs[REG_RIP])
#define HOST_SP(registers) ((registers)->gregs[REG_RSP])
#elif defined(__aarch64__)
#define HOST_IS_X86 0
#define HOST_PC(registers) ((registers)->pc)
#define HOST_SP(registers) ((registers)->sp)
#define HOST_LR(registers) ((registers)->regs[30])
#else
#error "the simulator runs on x86 and AArch64"
#endif
