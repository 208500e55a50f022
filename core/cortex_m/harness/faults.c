#include <pawl/driver/wait.h>
#include <pawl/harness/fault_status.h>
#include <pawl/harness/harness.h>
#include <pawl_faults.h>

#if !PAWL_HAS_STACK_LIMITS
#error "the harness needs Armv8-M Mainline, such as a Cortex-M33"
#endif

#define CCR PAWL_REGISTER(0xE000ED14)
#define CFSR PAWL_REGISTER(0xE000ED28)
#define MMFAR PAWL_REGISTER(0xE000ED34)
#define MPU_RNR PAWL_REGISTER(0xE000ED98)
#define MPU_RBAR PAWL_REGISTER(0xE000ED9C)
#define MPU_RLAR PAWL_REGISTER(0xE000EDA0)
#define MPU_MAIR0 PAWL_REGISTER(0xE000EDC0)

enum {
    CCR_TRAP_DIVISION = 1 << 4,
    MPU_ENABLE = 1,
    MPU_GRANULE = 32,
    RBAR_NEVER_EXECUTE = 1,
    RBAR_READ_ONLY = 2 << 1,
    RLAR_ENABLE = 1,
    RLAR_MEMORY = 0 << 1,
    RLAR_DEVICE = 1 << 1,
    MAIR_UNCACHED_MEMORY_THEN_DEVICE = 0x0044,

    FAULT_STACK_SIZE = 2048,
};

static void allow(unsigned region, pawl_address_range range, uint32_t access, uint32_t kind)
{
    MPU_RNR = region;
    MPU_RBAR = range.start | access;
    MPU_RLAR = (range.end - MPU_GRANULE) | kind | RLAR_ENABLE;
}

void pawl_faults_start(pawl_address_range code, pawl_address_range ram,
                       pawl_address_range peripherals)
{
    CCR |= CCR_TRAP_DIVISION;
    MPU_MAIR0 = MAIR_UNCACHED_MEMORY_THEN_DEVICE;
    allow(0, code, RBAR_READ_ONLY, RLAR_MEMORY);
    allow(1, ram, 0, RLAR_MEMORY);
    allow(2, peripherals, RBAR_NEVER_EXECUTE, RLAR_DEVICE);
    PAWL_MPU_CTRL = MPU_ENABLE;
    pawl_synchronise();
}

bool pawl_stack_overflowed(void)
{
    return CFSR & PAWL_CFSR_STACK_OVERFLOW;
}

/* The core then leaves the stack pointer at its limit. */
bool pawl_stacking_failed(const pawl_exception_frame *frame)
{
    const void *limit = pawl_cpu.threads && frame->exception_return & PAWL_RETURN_TO_PSP
                            ? pawl_cpu.threads->current->stack.limit
                            : pawl_stack_limit;
    return pawl_stack_overflowed() && pawl_stacked(frame) == limit;
}

void pawl_fail_interrupted(pawl_fault fault, const char *message)
{
    if (PAWL_CHECKED && pawl_interrupted &&
        pawl_interrupted_vector(pawl_interrupted) == pawl_running.context) {
        pawl_running.context = pawl_port_context();
    }
    pawl_fail(fault, message, NULL, NULL);
}

static _Noreturn void report_fault(const pawl_exception_frame *frame)
{
    pawl_interrupted = frame;
    pawl_fail_interrupted(PAWL_FAULT_CRASH, pawl_fault_describe(CFSR, MMFAR));
}

/* The report runs on a stack of its own, as the firmware's may be full. The saved registers may go
   below the limit: a port's script leaves room there. */
static uint64_t fault_stack[FAULT_STACK_SIZE / sizeof(uint64_t)];

__attribute__((naked)) void pawl_fault_vector(void)
{
    __asm__("movs r0, #0\n\t"
            "msr msplim, r0\n\t" PAWL_PUSH_FRAME "ldr sp, =%c[stack] + %c[size]\n\t"
            "bl %c[report]\n\t"
            "udf" /* A debugger must find the return address inside this function. */
            :
            : [stack] "i"(fault_stack), [size] "i"(FAULT_STACK_SIZE), [report] "i"(report_fault));
}

PAWL_WEAK_SYSTEM_HANDLERS(pawl_fault_vector);
