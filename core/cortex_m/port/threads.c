/* Threads on a Cortex-M. main and all handlers run on MSP, and every other thread on PSP.

   The core stacks half of a thread's registers, and the switch keeps the rest just below the
   thread's limit. So a switch cannot overflow a stack, and main needs no path of its own. */
#include "../libc/thread_libc.h"
#include "switch.h"

#include <pawl/port/scheduler.h>
#include <pawl_faults.h>
#include <pawl_host.h>

#define SHPR2 PAWL_REGISTER(0xE000ED1C)
#define SHPR3 PAWL_REGISTER(0xE000ED20)

#define LEAST_URGENT (0xFF00U >> PAWL_PORT_PRIORITY_BITS & 0xFFU)
#define SHPR2_SVC_LEAST_URGENT (LEAST_URGENT << 24)
#define SHPR3_PENDSV_LEAST_URGENT (LEAST_URGENT << 16)

/* With no floating-point state. */
#define RETURN_TO_NEW_THREAD (__ARM_ARCH < 8 || PAWL_PORT_IS_SECURE ? 0xFFFFFFFDU : 0xFFFFFFBCU)

enum { XPSR_THUMB = 1 << 24 };

/* Firmware that has threads and one of these of its own does not link. */
__attribute__((alias("pawl_switch_vector"))) void SVC_Handler(void);
__attribute__((alias("pawl_switch_vector"))) void PendSV_Handler(void);

/* For a runtime that has other names for them. */
#ifdef PAWL_PORT_SWITCH_HANDLERS
__attribute__((alias("pawl_switch_vector"))) void PAWL_PORT_SWITCH_HANDLERS;
#endif

/* Tells the machine, if that is what runs the firmware, how to follow its threads. */
static void announce_threads(void)
{
#if !PAWL_PORT_IS_GUEST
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
#endif
}

void pawl_port_threads_start(pawl_thread *main_thread)
{
    announce_threads();
    static uint64_t memory[PAWL_PORT_STACK_BYTES(0) / sizeof(uint64_t)];
    main_thread->stack.limit = (char *)memory + sizeof memory;
    start_switching(main_thread);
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
    const void *main_top = PAWL_PORT_IS_GUEST ? (void *)pawl_nvic_vector(0) : pawl_stack_top;
    const void *top = caller->stack.memory ? top_of(caller) : main_top;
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
