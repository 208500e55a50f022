/* Turns crashes and the C library's assertions into verdicts, with a backtrace. */
#include "sim.h"

#include "host_registers.h"

#include <assert.h>
#include <signal.h>
#include <sys/mman.h>
#include <unwind.h>

enum { NULL_PAGE_SIZE = 4096, STACK_REACH = 64 << 20, PUSH_REACH = 4096 };

typedef struct {
    uintptr_t *addresses;
    size_t capacity;
    size_t count;
} frames;

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *data)
{
    frames *found = data;
    int is_exact;
    const uintptr_t address = _Unwind_GetIPInfo(context, &is_exact);
    /* A return address may already belong to the next line. */
    found->addresses[found->count++] = is_exact ? address : address - 1;
    return found->count < found->capacity ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/* Set while unwinding, which itself crashes if the firmware has wrecked its stack. */
static frames *unwinding;

size_t pawl_harness_backtrace(uintptr_t *addresses, size_t capacity)
{
    if (unwinding) {
        const size_t count = unwinding->count < capacity ? unwinding->count : capacity;
        __builtin_memcpy(addresses, unwinding->addresses, count * sizeof *addresses);
        return count;
    }
    static frames found;
    found = (frames){.addresses = addresses, .capacity = capacity};
    unwinding = &found;
    _Unwind_Backtrace(add_frame, &found);
    unwinding = NULL;
    return found.count;
}

uintptr_t pawl_sim_stack_top;

/* A wild pointer may well lie near the stack, but not above the stack pointer. */
static bool is_stack_overflow(uintptr_t address, const mcontext_t *registers)
{
    return pawl_sim_stack_top - address < STACK_REACH &&
           address >= (uintptr_t)HOST_SP(registers) - PUSH_REACH;
}

static const char *describe(int signal, uintptr_t address, const mcontext_t *registers)
{
    switch (signal) {
    case SIGFPE:
        return "division by zero, or one that overflows";
    case SIGABRT:
        return "abort was called";
    case SIGILL:
    case SIGTRAP:
        return "a trap or an illegal instruction";
    default:
        return address < NULL_PAGE_SIZE                ? "access through a null or invalid pointer"
               : is_stack_overflow(address, registers) ? "stack overflow"
                                                       : "access to memory that it may not touch";
    }
}

/* After a call through a bad pointer there is no code to unwind from, so go back into the call. */
static void undo_wild_call(mcontext_t *registers, uintptr_t address)
{
#if HOST_IS_X86
    if ((uintptr_t)HOST_PC(registers) == address) {
        HOST_PC(registers) = *(const greg_t *)HOST_SP(registers) - 1;
        HOST_SP(registers) += (greg_t)sizeof(greg_t);
    }
#else
    if (HOST_PC(registers) == address) {
        HOST_PC(registers) = HOST_LR(registers) - sizeof(uint32_t);
    }
#endif
}

static void crashed(int signal, siginfo_t *info, void *context)
{
    if (signal == SIGSEGV && pawl_sim_back_register((uintptr_t)info->si_addr)) {
        return;
    }
    static const char *cause;
    if (!cause) {
        mcontext_t *registers = &((ucontext_t *)context)->uc_mcontext;
        cause = describe(signal, (uintptr_t)info->si_addr, registers);
        if (signal == SIGSEGV) {
            undo_wild_call(registers, (uintptr_t)info->si_addr);
        }
    }
    pawl_fail(PAWL_FAULT_CRASH, cause, NULL, NULL);
}

void pawl_sim_crash_start(void)
{
    /* Outside the data that fingerprints read, and usable after a stack overflow. */
    const size_t size = 256 << 10;
    void *stack = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = size}, NULL);

    const struct sigaction action = {.sa_sigaction = crashed,
                                     .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    static const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        sigaction(signals[i], &action, NULL);
    }
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier): it stands in for the C library's. */
void __assert_fail(const char *assertion, const char *file, unsigned line,
                   const char *function PAWL_UNUSED)
{
    pawl_fail(PAWL_FAULT_ASSERT, "assertion failed", &(pawl_site){file, assertion, line}, NULL);
}
