#include "port.h"

enum { SAVED_WORDS = 9, FRAME_WORDS = 8 };

#ifdef __ARM_FP
#define WITH_FLOATS(instruction) "tst lr, #16; it eq; " instruction " r0!, {s16-s31};"
#else
#define WITH_FLOATS(instruction)
#endif

/* In what an M0+ has. */
#define SAVE_REGISTERS                                                                             \
    "subs r0, #36; mov r1, r0; mov r3, lr; stmia r1!, {r3-r7};"                                    \
    "mov r4, r8; mov r5, r9; mov r6, r10; mov r7, r11; stmia r1!, {r4-r7};"
#define LOAD_REGISTERS                                                                             \
    "mov r1, r0; adds r0, #20; ldmia r0!, {r4-r7};"                                                \
    "mov r8, r4; mov r9, r5; mov r10, r6; mov r11, r7; ldmia r1!, {r3-r7}; mov lr, r3;"
#define GO_ON "bl choose;" LOAD_REGISTERS WITH_FLOATS("vldmiaeq") "msr psp, r0; bx lr"

__attribute__((naked)) void SVC_Handler(void)
{
    __asm__(".syntax unified;" GO_ON);
}

__attribute__((naked)) void PendSV_Handler(void)
{
    /* FreeRTOS's ports load that, and a stripped image is known by it. */
    __asm__(".syntax unified; .weak pxCurrentTCB; ldr r0, =pxCurrentTCB; mrs r0, psp;" WITH_FLOATS(
        "vstmdbeq") SAVE_REGISTERS GO_ON);
}

uint32_t *prepare_stack(uint32_t *top, void (*function)(void), void (*end)(void))
{
    uint32_t *frame = top - FRAME_WORDS;
    frame[5] = (uintptr_t)end;
    frame[6] = (uintptr_t)function & ~1U;
    frame[7] = 1 << 24;
    frame[-SAVED_WORDS] = 0xFFFFFFFD;
    return frame - SAVED_WORDS;
}

void start_first_thread(void)
{
    REGISTER(0xE000ED20) = 0xFFFF0000;
    __asm__ volatile("svc 0" ::: "memory");
    __builtin_unreachable();
}
