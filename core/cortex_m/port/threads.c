/* Threads on a Cortex-M33. main and all handlers run on MSP, and every other thread on PSP.

   The core stacks half of a thread's registers, and the switch keeps the rest just below the
   thread's PSPLIM. So a switch cannot overflow a stack, and main needs no path of its own. */
#include "../libc/thread_libc.h"

#include <pawl/port/scheduler.h>
#include <pawl_faults.h>
#include <pawl_host.h>

#define SHPR2 PAWL_REGISTER(0xE000ED1C)
#define SHPR3 PAWL_REGISTER(0xE000ED20)

/* As with interrupts, only the top four bits of a priority are set. */
#define SHPR2_SVC_LEAST_URGENT 0xF0000000U
#define SHPR3_PENDSV_LEAST_URGENT 0x00F00000U

/* In the Secure state, in which both chips run firmware, and with no floating-point state. */
#define RETURN_TO_NEW_THREAD 0xFFFFFFFDU

enum { THUMB = 1, XPSR_THUMB = 1 << 24 };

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

/* Storing s16 to s31 also makes the core stack s0 to s15 and FPSCR, which it had put off. */
__attribute__((naked)) void pawl_switch_vector(void)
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

/* Firmware that has threads and one of these of its own does not link. */
__attribute__((alias("pawl_switch_vector"))) void SVC_Handler(void);
__attribute__((alias("pawl_switch_vector"))) void PendSV_Handler(void);

/* Tells the machine, if that is what runs the firmware, how to follow its threads. */
static void announce_threads(void)
{
    static const pawl_thread_layout layout = {
        .current = (uintptr_t)&pawl_the_scheduler.current,
        .first_turn = (uintptr_t)&pawl_the_scheduler.turns.executor.ready.first,
        .gate = (uintptr_t)&pawl_the_scheduler.turns.executor.gate,
        .is_held = (uintptr_t)&pawl_the_scheduler.is_held,
        .slice = (uintptr_t)&pawl_the_scheduler.slice.keep,
        .next = offsetof(pawl_waiter, next),
        .previous = offsetof(pawl_waiter, previous),
        .task = offsetof(pawl_thread, task),
        .running = offsetof(pawl_thread, running),
        .function = offsetof(pawl_thread, function),
        .poll = offsetof(pawl_thread, task.continuation.poll),
        .stack_memory = offsetof(pawl_thread, stack.memory),
        .stack_size = offsetof(pawl_thread, stack.size),
#if PAWL_CHECKED
        .preempted_task = offsetof(pawl_thread, preempted.task),
#endif
        .rotate = (uintptr_t)pawl_threads_rotate,
    };
    pawl_host_tell(PAWL_HOST_THREADS, (uintptr_t)&layout, 0, 0, 0);
}

void pawl_port_threads_start(pawl_thread *main_thread)
{
    announce_threads();
    static uint64_t memory[PAWL_PORT_STACK_BYTES(0) / sizeof(uint64_t)];
    main_thread->stack.limit = (char *)memory + sizeof memory;
    __asm__ volatile("msr psplim, %0" : : "r"(main_thread->stack.limit));
    SHPR2 |= SHPR2_SVC_LEAST_URGENT;
    SHPR3 |= SHPR3_PENDSV_LEAST_URGENT;
    pawl_synchronise();
}

static uint32_t *top_of(const pawl_thread *thread)
{
    return (uint32_t *)pawl_thread_stack_top(thread);
}

static inline bool is_on_callers_stack(const void *memory)
{
    const pawl_thread *caller = pawl_cpu.threads->current;
    const uint32_t *top = caller->stack.memory ? top_of(caller) : pawl_stack_top;
    return (uintptr_t)memory >= pawl_port_stack_pointer() && (uintptr_t)memory < (uintptr_t)top;
}

/* From the bottom up: thread-local variables, the saved registers, and the stack. */
void pawl_port_stack_prepare(pawl_thread *thread)
{
    PAWL_REQUIRE(!is_on_callers_stack(thread), "a thread must be static");
    const size_t reserved = pawl_thread_locals_size() + sizeof(saved_registers);
    uint32_t *limit = (uint32_t *)(thread->stack.memory + (reserved + 7) / 8 * 8);
    pawl_stacked_registers *first = (pawl_stacked_registers *)top_of(thread) - 1;
    if ((uintptr_t)limit > (uintptr_t)first) {
        PAWL_MISUSE("the thread-local variables do not fit this thread's stack", NULL);
    }
    pawl_thread_locals_prepare(thread->stack.memory);
    ((saved_registers *)limit)[-1] =
        (saved_registers){.stack_pointer = first, .resume = RETURN_TO_NEW_THREAD};
    for (uint32_t *word = limit; word != first->r0_to_r3; word++) {
        *word = PAWL_STACK_PAINT;
    }
    *first = (pawl_stacked_registers){.pc = (uintptr_t)pawl_thread_enter & ~(uintptr_t)THUMB,
                                      .xpsr = XPSR_THUMB};
    thread->stack.limit = limit;
}

size_t pawl_port_stack_used(const pawl_thread *thread)
{
    const volatile uint32_t *word = thread->stack.limit;
    while (word != top_of(thread) && *word == PAWL_STACK_PAINT) {
        word++;
    }
    return (uintptr_t)top_of(thread) - (uintptr_t)word;
}
