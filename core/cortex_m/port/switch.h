/* The switch of threads, in two forms. It belongs to threads.c, and firmware links both or neither.
 */
#pragma once

#include <pawl/port/scheduler.h>
#include <pawl_faults.h>

enum { THUMB = 1 };

typedef struct {
    uint32_t return_with_fpu;
    uint32_t s16_to_s31[16];
    const void *stack_pointer;
    uint32_t r4_to_r11[8];
    /* The exception's return value, so that the load of the registers also ends the switch. For a
       thread with floating-point state it is the address of the code that loads that. */
    uint32_t resume;
} saved_registers;

_Static_assert(sizeof(saved_registers) + sizeof(int) == PAWL_PORT_STACK_BYTES(0),
               "a thread's memory has room for these, and for errno");

#if PAWL_HAS_STACK_LIMITS

/* PSPLIM also tells where the running thread's registers go. */
static inline void start_switching(const pawl_thread *main_thread)
{
    __asm__ volatile("msr psplim, %0" : : "r"(main_thread->stack.limit));
}

/* Storing s16 to s31 also makes the core stack s0 to s15 and FPSCR, which it had put off. The
   assembler works out ADR for a section that starts on a word, which -Os and -Og do not give. */
__attribute__((naked, aligned(4))) void pawl_switch_vector(void)
{
    __asm__(".fpu fpv5-sp-d16\n\t"
            "mrs r0, psp\n\t"
            "mrs r1, psplim\n\t"
            "tst lr, %[basic]\n\t"
            "beq 2f\n"
            "1:\n\t"
            "stmdb r1, {r0, r4-r11, lr}\n\t"
            "bl %c[choose]\n\t"
            "ldr r1, [r0, %[limit]]\n\t"
            "ldr r0, [r1, %[pointer]]\n\t"
            "msr psplim, r1\n\t"
            "msr psp, r0\n\t"
            "ldmdb r1, {r4-r11, pc}\n"
            "2:\n\t"
            "sub r3, r1, %[size]\n\t"
            "stmia r3!, {lr}\n\t"
            "vstm r3, {s16-s31}\n\t"
            "adr lr, 3f\n\t"
            "orr lr, %[thumb]\n\t"
            "b 1b\n"
            "3:\n\t"
            "sub r3, r1, %[size]\n\t"
            "ldmia r3!, {r0}\n\t"
            "vldm r3, {s16-s31}\n\t"
            "bx r0"
            :
            : [basic] "i"(PAWL_RETURN_BASIC_FRAME), [choose] "i"(pawl_threads_switch),
              [limit] "i"(offsetof(pawl_thread, stack.limit)), [size] "i"(sizeof(saved_registers)),
              [pointer] "i"(offsetof(saved_registers, stack_pointer) - sizeof(saved_registers)),
              [thumb] "i"(THUMB));
}

#else

static inline void start_switching(const pawl_thread *main_thread PAWL_UNUSED)
{
}

/* No register stops a thread at its limit, so this finds an overflow only afterwards. */
__attribute__((used)) static void *limit_of_running_thread(uintptr_t stack_pointer)
{
    const pawl_thread *thread = pawl_the_scheduler.current;
    uint32_t *limit = thread->stack.limit;
    if (thread->stack.memory && (stack_pointer <= (uintptr_t)limit || *limit != PAWL_STACK_PAINT)) {
        pawl_fail(PAWL_FAULT_CRASH, "a thread has overflowed its stack", NULL, NULL);
    }
    return limit;
}

/* r1 points at the saved stack pointer, below which lie s16 to s31. */
#ifdef __ARM_FP
#define IF_FPU_IS_IN_USE(instruction) "tst lr, #16\n\tit eq\n\t" instruction "\n\t"
#else
#define IF_FPU_IS_IN_USE(instruction)
#endif

/* Only what Armv6-M has, apart from the FPU. */
/* clang-format off */
__attribute__((naked)) void pawl_switch_vector(void)
{
    __asm__(".syntax unified\n\t"
            "mrs r0, psp\n\t"
            "push {r0, lr}\n\t"
            "bl %c[find]\n\t"
            "movs r1, r0\n\t"
            "subs r1, %[both_halves]\n\t"
            "pop {r0, r2}\n\t"
            "mov lr, r2\n\t"
            IF_FPU_IS_IN_USE("vstmdbeq r1!, {s16-s31}\n\tit eq\n\taddeq r1, #64")
            "stmia r1!, {r0, r4-r7}\n\t"
            "mov r3, r8; mov r4, r9; mov r5, r10; mov r6, r11; mov r7, lr\n\t"
            "stmia r1!, {r3-r7}\n\t"
            "bl %c[choose]\n\t"
            "ldr r1, [r0, %[limit]]\n\t"
            "subs r1, %[half]\n\t"
            "ldmia r1!, {r3-r7}\n\t"
            "mov r8, r3; mov r9, r4; mov r10, r5; mov r11, r6; mov lr, r7\n\t"
            "subs r1, %[both_halves]\n\t"
            IF_FPU_IS_IN_USE("vldmdbeq r1!, {s16-s31}\n\tit eq\n\taddeq r1, #64")
            "ldmia r1!, {r0, r4-r7}\n\t"
            "msr psp, r0\n\t"
            "bx lr"
            :
            : [find] "i"(limit_of_running_thread), [choose] "i"(pawl_threads_switch),
              [limit] "i"(offsetof(pawl_thread, stack.limit)), [half] "i"(5 * sizeof(uint32_t)),
              [both_halves] "i"(10 * sizeof(uint32_t)));
}
/* clang-format on */

#endif
