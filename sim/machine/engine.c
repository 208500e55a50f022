#undef _FORTIFY_SOURCE /* It refuses a jump to another stack. */

#include "engine.h"

#include "access.h"
#include "instruction.h"
#include "machine/nvic.h"
#include "support/process.h"

#include <glib.h>
#include <setjmp.h>
#include <ucontext.h>

enum { STACK_SIZE = 1 << 20, THUMB = 1, XPSR_THUMB = 1 << 24 };

/* The numbers that Unicorn's interrupt hook takes over from QEMU. */
enum { QEMU_PREFETCH_ABORT = 3, QEMU_DATA_ABORT = 4, QEMU_RETURN = 8, QEMU_STACK_OVERFLOW = 19 };

/* NOLINTBEGIN(bugprone-reserved-identifier): ASan names these. Null without it. */
__attribute__((weak)) void __sanitizer_start_switch_fiber(void **fake, const void *bottom,
                                                          size_t size);
__attribute__((weak)) void __sanitizer_finish_switch_fiber(void *fake, const void **bottom,
                                                           size_t *size);
/* NOLINTEND(bugprone-reserved-identifier) */

typedef struct {
    jmp_buf registers;
    const void *bottom;
    size_t size;
} stack;

uc_engine *engine;
bool engine_is_discarding;

static struct {
    stack own, callers;
    cpu_trap trap;
    bool can_jump;
    bool is_seized;
    bool is_stopped; /* It is paused outside uc_emu_start. */
    uc_context *spare;
} self;

static void begin_switch(const stack *to)
{
    if (__sanitizer_start_switch_fiber) {
        void *unused;
        __sanitizer_start_switch_fiber(&unused, to->bottom, to->size);
    }
}

static void end_switch(stack *from)
{
    if (__sanitizer_finish_switch_fiber) {
        __sanitizer_finish_switch_fiber(NULL, &from->bottom, &from->size);
    }
}

/* swapcontext would make a system call each time. */
static void switch_stacks(stack *from, stack *to)
{
    if (!_setjmp(from->registers)) {
        begin_switch(to);
        _longjmp(to->registers, 1);
    }
    end_switch(to);
}

bool engine_pause(cpu_trap trap, bool can_jump)
{
    self.trap = trap;
    self.can_jump = can_jump;
    switch_stacks(&self.own, &self.callers);
    return !self.is_seized;
}

void engine_end_discarding(void)
{
    engine_pause(CPU_LOOK, true);
}

bool engine_is_seized(void)
{
    return self.is_seized;
}

void engine_abandon(void)
{
    self.is_seized = true;
    if (!self.can_jump) {
        const uint32_t pc = cpu.pc;
        const uint64_t step = cpu_history.step;
        engine_is_discarding = true;
        access_instruction.kind = ACCESS_VOID;
        cpu_attend();
        switch_stacks(&self.callers, &self.own);
        engine_is_discarding = false;
        cpu.pc = pc;
        cpu_history.step = step;
    }
}

void engine_seize(void)
{
    if (self.can_jump) {
        self.is_seized = true;
    } else {
        uc_context_save(engine, self.spare);
        engine_abandon();
        uc_context_restore(engine, self.spare);
    }
}

cpu_trap engine_run(void)
{
    if (self.is_seized) {
        /* A saved context does not say where in an IT block it stands. */
        const uint32_t it = cpu_it_bits();
        if (it) {
            engine_set(UC_ARM_REG_EPSR, it | XPSR_THUMB);
        }
        if (!self.is_stopped) {
            engine_set(UC_ARM_REG_PC, cpu.pc | THUMB);
        }
    }
    switch_stacks(&self.callers, &self.own);
    self.is_seized = false;
    return self.trap;
}

static void on_exception(uc_engine *unused G_GNUC_UNUSED, uint32_t number, void *data G_GNUC_UNUSED)
{
    if (engine_is_discarding) {
        engine_end_discarding();
    } else if (number == QEMU_RETURN) {
        instruction_finish();
        cpu_history.step++;
        engine_pause(CPU_EXCEPTION_RETURN, true);
    } else if (number == QEMU_PREFETCH_ABORT) {
        cpu.pc = engine_get(UC_ARM_REG_PC);
        cpu_raise_fault(PAWL_CFSR_FETCH, cpu.pc, true);
    } else {
        cpu_raise_fault(number == QEMU_STACK_OVERFLOW ? PAWL_CFSR_STACK_OVERFLOW
                        : number == QEMU_DATA_ABORT   ? PAWL_CFSR_UNALIGNED
                                                      : PAWL_CFSR_UNDEFINED,
                        0, true);
    }
}

static bool on_bad_access(uc_engine *unused G_GNUC_UNUSED, uc_mem_type type, uint64_t address,
                          int size G_GNUC_UNUSED, int64_t value G_GNUC_UNUSED,
                          void *data G_GNUC_UNUSED)
{
    const bool fetches = type == UC_MEM_FETCH_UNMAPPED || type == UC_MEM_FETCH_PROT;
    if (!engine_is_discarding) {
        cpu.pc = fetches ? (uint32_t)address : cpu.pc;
        cpu_raise_fault(fetches ? PAWL_CFSR_FETCH : PAWL_CFSR_ACCESS, (uint32_t)address, false);
    }
    return false;
}

/* Unicorn returns only from an instruction that it cannot run, as one behind an even address. */
static _Noreturn void run_for_good(void)
{
    end_switch(&self.callers);
    engine_pause(CPU_LOOK, true);
    for (;;) {
        self.is_stopped = false;
        uc_emu_start(engine, cpu.pc | THUMB, 0, 0, 0);
        self.is_stopped = true;
        if (engine_is_discarding) {
            engine_end_discarding();
        } else if (engine_get(UC_ARM_REG_XPSR) & XPSR_THUMB) {
            cpu_raise_fault(PAWL_CFSR_UNDEFINED, 0, true);
        } else {
            cpu.pc = engine_get(UC_ARM_REG_PC);
            cpu_raise_fault(PAWL_CFSR_INVALID_STATE, 0, true);
        }
    }
}

static void enter_own_stack(void)
{
    static ucontext_t entry;
    getcontext(&entry);
    entry.uc_stack = (stack_t){.ss_sp = process_reserve(STACK_SIZE), .ss_size = STACK_SIZE};
    self.own.bottom = entry.uc_stack.ss_sp;
    self.own.size = STACK_SIZE;
    makecontext(&entry, run_for_good, 0);
    if (!_setjmp(self.callers.registers)) {
        begin_switch(&self.own);
        setcontext(&entry);
    }
    end_switch(&self.own);
}

void engine_open(void)
{
    const uc_err error = uc_open(UC_ARCH_ARM, UC_MODE_THUMB | UC_MODE_MCLASS, &engine);
    if (error) {
        process_refuse("Unicorn does not start: %s", uc_strerror(error));
    }
    uc_ctl_set_cpu_model(engine, UC_CPU_ARM_CORTEX_M33);
    uc_ctl_exits_enable(engine); /* With none listed, it runs for good. */
    uc_hook hook;
    uc_hook_add(engine, &hook, UC_HOOK_INTR, on_exception, NULL, 1, 0);
    uc_hook_add(engine, &hook, UC_HOOK_MEM_INVALID, on_bad_access, NULL, 1, 0);
    uc_context_alloc(engine, &self.spare);
    self.is_stopped = self.is_seized = true;
    enter_own_stack();
}

void engine_require_mapped(uc_err error, memory_range range)
{
    if (error) {
        process_refuse("the memory at 0x%08x cannot be mapped: %s", range.start,
                       uc_strerror(error));
    }
}
