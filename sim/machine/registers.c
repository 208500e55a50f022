/* The part of <machine/cpu.h> that reads, sets and saves registers. */
#include "engine.h"
#include "machine/nvic.h"
#include "machine/state.h"
#include "thumb.h"

bool cpu_has_floating_context(void)
{
    return cpu.has_used_fpu && nvic_stacks_fpu() && engine_get(UC_ARM_REG_CONTROL) & CONTROL_FPCA;
}

bool cpu_is_privileged(void)
{
    return cpu.vector || !(cpu.control & CONTROL_UNPRIVILEGED);
}

uint32_t cpu_caller(void)
{
    const uint32_t link = engine_get(UC_ARM_REG_LR);
    const uint16_t *before = link & 1 ? memory_code(link - 5) : NULL;
    return before && thumb_ends_in_call(before) ? link : 0;
}

uint32_t cpu_it_bits(void)
{
    const uint32_t state =
        memory_notes[cpu.pc >> MEMORY_NOTES_SHIFT] ? memory_note(cpu.pc)->it_state : 0;
    return (state & 3) << 25 | (state >> 2) << 10;
}

static int name_of(unsigned number)
{
    static const int named[] = {UC_ARM_REG_XPSR_NZCVQG, UC_ARM_REG_MSP, UC_ARM_REG_PSP,
                                UC_ARM_REG_FPSCR};
    return number < CPU_XPSR ? engine_register(number) : named[number - CPU_XPSR];
}

uint32_t cpu_get(unsigned number)
{
    if (number == CPU_XPSR) {
        return engine_get(UC_ARM_REG_XPSR) | cpu_it_bits();
    }
    return number == THUMB_PC ? cpu.pc : engine_get(name_of(number));
}

void cpu_set(unsigned number, uint32_t value)
{
    if (number == THUMB_PC) {
        cpu.pc = value & ~1U;
    } else {
        engine_set(name_of(number), value);
    }
}

cpu_registers *cpu_registers_new(void)
{
    uc_context *saved;
    uc_context_alloc(engine, &saved);
    return saved;
}

void cpu_save(cpu_registers *saved)
{
    uc_context_save(engine, saved);
}

void cpu_restore(cpu_registers *saved)
{
    engine_abandon();
    uc_context_restore(engine, saved);
}

uint64_t cpu_digest_registers(void)
{
    enum { CORE_COUNT = 18, COUNT = CORE_COUNT + 34 };
    static int names[COUNT] = {[13] = UC_ARM_REG_SP, UC_ARM_REG_LR,  UC_ARM_REG_APSR,
                               UC_ARM_REG_MSP,       UC_ARM_REG_PSP, UC_ARM_REG_FPSCR,
                               UC_ARM_REG_CONTROL};
    static uint32_t values[COUNT];
    static void *places[COUNT];
    for (unsigned i = 0; !places[COUNT - 1]; i++) {
        names[i] = names[i] ?: engine_register(i <= 12 ? i : i - (CORE_COUNT + 2) + THUMB_S0);
        places[i] = &values[i];
    }
    const int count = cpu.has_used_fpu ? COUNT : CORE_COUNT;
    uc_reg_read_batch(engine, names, places, count);
    return hash_add_bytes(0, values, (size_t)count * sizeof *values);
}
