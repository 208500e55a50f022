/* The part of <pawl/port/port.h> that is the same on every Cortex-M. A port's header describes its
   chip with these macros, and then includes this:

   PAWL_PORT_IRQ_COUNT       How many interrupts the NVIC has.
   PAWL_PORT_FIRST_IRQ       The first of four spare ones in a row, which serve as lines 0 to 3.
   PAWL_PORT_LINE_COUNT      PAWL_PORT_IRQ_COUNT to make each interrupt a line. The default is 4.
   PAWL_PORT_PRIORITY_BITS   CMSIS's __NVIC_PRIO_BITS. On a Cortex-M33 the default is 4.
   PAWL_PORT_IS_GUEST        1 if start-up, vectors, linker script and C library are not Pawl's.
   PAWL_PORT_IS_SECURE       On Armv8-M, 0 for the Non-secure state or a core without TrustZone.
   PAWL_PORT_SWITCH_HANDLERS Declarators of SVC's and PendSV's handlers, if not named as in CMSIS.
 */
#pragma once

#include <pawl/time.h>

PAWL_BEGIN_DECLS

#ifndef PAWL_PORT_LINE_COUNT
#define PAWL_PORT_LINE_COUNT 4
#endif

#if !defined(__ARM_ARCH_PROFILE) || __ARM_ARCH_PROFILE != 'M'
#error "this port is for a Cortex-M; give the compiler its -mcpu and -mthumb"
#endif

/* Armv8-M Mainline, such as the Cortex-M33. */
#if __ARM_ARCH >= 8 && __ARM_ARCH_ISA_THUMB == 2
#define PAWL_HAS_STACK_LIMITS 1
#else
#define PAWL_HAS_STACK_LIMITS 0
#endif

#if !defined(PAWL_PORT_PRIORITY_BITS) && PAWL_HAS_STACK_LIMITS
#define PAWL_PORT_PRIORITY_BITS 4
#elif !defined(PAWL_PORT_PRIORITY_BITS)
#error "this port was written for a Cortex-M33; for another core, define PAWL_PORT_PRIORITY_BITS"
#endif

/* The least urgent level is kept for the switch of threads. */
#if PAWL_PORT_PRIORITY_BITS == 3
#define PAWL_NVIC_PRIORITY_OF(priority) ((uint8_t)((PAWL_IRQ_PRIORITY_MAX - (priority)) << 5))
#elif PAWL_PORT_PRIORITY_BITS == 2
#define PAWL_PORT_PRIORITY_MAX 3
#define PAWL_NVIC_PRIORITY_OF(priority) ((uint8_t)((priority) < 3 ? (3 - (priority)) << 6 : 0))
#endif

#ifndef PAWL_PORT_IS_GUEST
#define PAWL_PORT_IS_GUEST 0
#endif

#ifndef PAWL_PORT_IS_SECURE
#define PAWL_PORT_IS_SECURE 1
#endif

#ifndef PAWL_PORT_HAS_FPU
#define PAWL_PORT_HAS_FPU (__ARM_ARCH_ISA_THUMB == 2)
#endif

/* Lines 0 to 3 trade places with the spare interrupts, so this also gives an interrupt's line. */
#if PAWL_PORT_LINE_COUNT > 4
#define PAWL_IRQ_OF(line)                                                                          \
    ((line) < 4                        ? (line) + PAWL_PORT_FIRST_IRQ                              \
     : (line)-PAWL_PORT_FIRST_IRQ < 4U ? (line)-PAWL_PORT_FIRST_IRQ                                \
                                       : (line))
#define pawl_port_line_of PAWL_IRQ_OF
PAWL_STATIC_ASSERT(PAWL_PORT_FIRST_IRQ == 0 || PAWL_PORT_FIRST_IRQ >= 4,
                   "the spare interrupts start at 0, or at 4 or later");
#else
#define PAWL_IRQ_OF(line) (PAWL_PORT_FIRST_IRQ + (line))
#define pawl_port_line_of(irq) ((irq)-PAWL_PORT_FIRST_IRQ)
#endif

/* Inlining across files needs -flto, and costs flash. */
#ifdef PAWL_RELEASE
#define PAWL_FOLDED __attribute__((always_inline)) inline
#ifndef __OPTIMIZE_SIZE__
#define PAWL_HOT PAWL_FOLDED
#endif
#endif

/* A port that measures masked stretches defines both. */
#ifndef pawl_port_after_mask
#define pawl_port_after_mask() ((void)0)
#define pawl_port_before_unmask() ((void)0)
#endif

#define PAWL_REGISTER(address) (*(volatile uint32_t *)(address))

#define PAWL_NVIC_ENABLE ((volatile uint32_t *)0xE000E100)
#define PAWL_NVIC_DISABLE ((volatile uint32_t *)0xE000E180)
#define PAWL_NVIC_PENDING ((volatile uint32_t *)0xE000E200)
#define PAWL_NVIC_UNPEND ((volatile uint32_t *)0xE000E280)
#define PAWL_NVIC_PRIORITY ((volatile uint8_t *)0xE000E400)
#define PAWL_NVIC_TRIGGER PAWL_REGISTER(0xE000EF00)
#define PAWL_ICSR PAWL_REGISTER(0xE000ED04)
#define PAWL_VTOR PAWL_REGISTER(0xE000ED08)
#define PAWL_MPU_CTRL PAWL_REGISTER(0xE000ED94)

enum { PAWL_SVC_VECTOR = 11, PAWL_PENDSV_VECTOR = 14, PAWL_SYSTICK_VECTOR, PAWL_SYSTEM_VECTORS };
enum { PAWL_ICSR_UNPEND_SWITCH = 1 << 27, PAWL_ICSR_PEND_SWITCH = 1 << 28 };

#define PAWL_IRQ_VECTOR(irq) (PAWL_SYSTEM_VECTORS + (irq))

/* What an unused word of a stack holds. */
#define PAWL_STACK_PAINT 0xA5C3A5C3U

typedef void (*pawl_vector)(void);

/* Unless it is a guest, the port's table starts with pawl_stack_top and pawl_reset, in the section
 * ".vectors". */
extern const pawl_vector pawl_vectors[PAWL_SYSTEM_VECTORS + PAWL_PORT_IRQ_COUNT];
extern uint32_t pawl_stack_top[], pawl_stack_limit[];
PAWL_NORETURN void pawl_reset(void);

/* The switch of threads, which is then both SVC_Handler and PendSV_Handler. */
void pawl_switch_vector(void);

void SVC_Handler(void);
void PendSV_Handler(void);
void SysTick_Handler(void);

/* Firmware may define those three. A port makes the others `fallback`, in the file that has it. */
#define PAWL_WEAK_SYSTEM_HANDLERS(fallback)                                                        \
    __attribute__((weak, alias(#fallback))) void SVC_Handler(void), PendSV_Handler(void),          \
        SysTick_Handler(void)
#define PAWL_SYSTEM_HANDLER_VECTORS                                                                \
    [PAWL_SVC_VECTOR] = SVC_Handler, [PAWL_PENDSV_VECTOR] = PendSV_Handler,                        \
    [PAWL_SYSTICK_VECTOR] = SysTick_Handler

/* The port's own start, once memory is ready. It calls main. */
PAWL_NORETURN void pawl_port_start(void);

/* For a port with picolibc: starts that, and ends in exit(main()). */
PAWL_NORETURN void pawl_run_main(void);

/* Priorities are Pawl's, and PAWL_IRQ_PRIORITY_MAX + 1 is kept for the harness. */
void pawl_nvic_set_priority(unsigned irq, unsigned priority);

/* The first call moves the table to RAM. The core must have VTOR, which a plain Cortex-M0 lacks. */
void pawl_nvic_set_vector(unsigned vector, pawl_vector handler);

static inline pawl_vector pawl_nvic_vector(unsigned vector)
{
    return ((const volatile pawl_vector *)(uintptr_t)PAWL_VTOR)[vector];
}

/* For the firmware's end: no switch of threads, and no interrupt but that one, comes any more. */
void pawl_nvic_keep_only(unsigned irq);

/* These take one of the NVIC's arrays of bits. */
static inline void pawl_nvic_write(volatile uint32_t *bits, unsigned irq)
{
    bits[irq / 32] = 1U << irq % 32;
}

static inline bool pawl_nvic_read(const volatile uint32_t *bits, unsigned irq)
{
    return bits[irq / 32] >> irq % 32 & 1U;
}

/* Makes a change to the NVIC or the MPU hold for the next instruction. */
static inline void pawl_synchronise(void)
{
    __asm__ volatile("dsb\n\tisb" ::: "memory");
}

#define pawl_port_context pawl_active_vector
#define pawl_port_barrier() __asm__ volatile("isb" ::: "memory")
#define pawl_port_doorbell PAWL_IRQ_OF
#if __ARM_ARCH_ISA_THUMB == 2
#define pawl_port_ring(doorbell) (PAWL_NVIC_TRIGGER = (doorbell))
#else
#define pawl_port_ring(doorbell) pawl_nvic_write(PAWL_NVIC_PENDING, doorbell)
#endif

#define pawl_port_switch_soon() (PAWL_ICSR = PAWL_ICSR_PEND_SWITCH)
/* An SVC is taken on the spot, or faults. Without the barrier it may still see the mask. */
#define pawl_port_switch_now()                                                                     \
    ({                                                                                             \
        pawl_port_unmask();                                                                        \
        __asm__ volatile("isb\n\tsvc 0" ::: "memory");                                             \
    })
/* For an unoptimised build, in which their sizes do not count. */
#ifdef PAWL_ROOMY_STACKS
#define PAWL_PORT_STACK_BYTES(bytes) (4 * (bytes) + 2048)
#else
#define PAWL_PORT_STACK_BYTES(bytes) ((bytes) + 112) /* See threads.c. */
#endif

/* Lets a debugger unwind through assembly. Without -g the directives would be errors. */
#ifdef __GCC_HAVE_DWARF2_CFI_ASM
#define PAWL_FOR_DEBUGGERS(directives) directives
#else
#define PAWL_FOR_DEBUGGERS(directives)
#endif

/* Lets a backtrace do the same. A release build has no tables for that. */
#ifdef PAWL_RELEASE
#define PAWL_FOR_BACKTRACES(directives)
#else
#define PAWL_FOR_BACKTRACES(directives) directives
#endif

/* For a definition that the C library or libgcc refers to. Their code may be chosen only after
   link-time optimisation, which would have dropped it by then. The linker still may. */
#define PAWL_FOR_LIBRARIES __attribute__((used))

/* Begins the definition of `void name(...)`, with at most four words of parameters, that takes
   nothing from a thread's stack. It masks, and returns masked: no switch may find a thread on MSP.
   Bit 1 of CONTROL selects PSP, which is pushed only so that backtraces find their way back. */
/* clang-format off */
#define PAWL_ON_MAIN_STACK(name, ...)                                                              \
    PAWL_FOR_LIBRARIES __attribute__((naked)) void name(__VA_ARGS__);                              \
    static void name##_body(__VA_ARGS__);                                                          \
    _Pragma("GCC diagnostic push")                                                                 \
    _Pragma("GCC diagnostic ignored \"-Wunused-parameter\"")                                       \
    void name(__VA_ARGS__)                                                                         \
    {                                                                                              \
        __asm__("cpsid i; mrs r12, control; tst r12, #2; it eq; beq.w %c0;"                        \
                "bic r12, #2; msr control, r12; isb;"                                              \
                "mrs r12, psp; push {r12, lr};" PAWL_FOR_BACKTRACES(".save {sp, lr};")             \
                PAWL_FOR_DEBUGGERS(".cfi_def_cfa_offset 8; .cfi_offset sp, -8;"                    \
                                   ".cfi_offset lr, -4;")                                          \
                "bl %c0; pop {r12, lr};"                                                           \
                PAWL_FOR_DEBUGGERS(".cfi_def_cfa_offset 0; .cfi_restore sp; .cfi_restore lr;")     \
                "mrs r12, control; orr r12, #2; msr control, r12; isb; bx lr"                      \
                : : "i"(name##_body));                                                             \
    }                                                                                              \
    _Pragma("GCC diagnostic pop")                                                                  \
    static void name##_body(__VA_ARGS__)
/* clang-format on */

/* What that adds for a thread, on the way in and again on the way out. */
enum { PAWL_DETOUR_INSTRUCTIONS = 6 };

/* 0 in thread mode, or else the running vector's number. */
static inline unsigned pawl_active_vector(void)
{
    unsigned vector;
    __asm__ volatile("mrs %0, ipsr" : "=r"(vector));
    return vector;
}

static inline uint32_t pawl_primask(void)
{
    uint32_t primask;
    __asm__ volatile("mrs %0, primask" : "=r"(primask));
    return primask;
}

static inline void pawl_set_primask(uint32_t primask)
{
    __asm__ volatile("msr primask, %0" : : "r"(primask) : "memory");
}

static inline void pawl_port_mask(void)
{
    __asm__ volatile("cpsid i" ::: "memory");
    pawl_port_after_mask();
}

static inline void pawl_port_unmask(void)
{
    pawl_port_before_unmask();
    __asm__ volatile("cpsie i" ::: "memory");
}

static inline bool pawl_port_masked(void)
{
    return pawl_primask();
}

static inline bool pawl_port_in_handler(void)
{
    return pawl_active_vector();
}

static inline uintptr_t pawl_port_stack_pointer(void)
{
    uintptr_t pointer;
    __asm__ volatile("mov %0, sp" : "=r"(pointer));
    return pointer;
}

PAWL_END_DECLS
