/* The hook before each instruction, which counts the steps and stops at points. */
#include "access.h"
#include "commute.h"
#include "engine.h"
#include "instruction.h"
#include "machine/cycles.h"
#include "machine/exceptions.h"
#include "machine/models.h"
#include "machine/nvic.h"
#include "machine/state.h"
#include "machine/systick.h"
#include "mpu.h"
#include "peripherals.h"
#include "thumb.h"
#include "words.h"

#include <glib.h>

cpu_state cpu;
cpu_counts cpu_history;
cpu_stop_rules cpu_stops = {.forced = UINT64_MAX, .filter = UINT64_MAX};
cpu_fault_record cpu_fault;
cpu_traits cpu_variant;
void (*cpu_tracer)(void);

static struct {
    uint64_t attention_step; /* From here on the hook takes its slow way. */
    bool is_past; /* Unicorn is paused at an instruction that has been skipped, and does nothing. */
    bool repeats;
    cpu_registers *at_reset;
} self;

void cpu_attend(void)
{
    self.attention_step = 0;
}

void cpu_look_at(uint64_t step, uint32_t pc)
{
    cpu_history.look_step = step;
    cpu_history.look_pc = pc;
    cpu_attend();
}

static void plan_attention(void)
{
    self.attention_step =
        cpu_tracer || cpu.is_protected ? 0 : MIN(cpu_stops.forced, cpu_history.look_step);
}

/* ---- Points and faults ---- */

static inline bool passes_filter(void)
{
    const uint64_t top_bit = UINT64_C(1) << 63;
    return !((hash_word(state_ram.digest + cpu.pc) | top_bit) & cpu_stops.filter);
}

static inline bool stops_at(bool is_point)
{
    const uint64_t step = cpu_history.step;
    const bool stops = (step >= cpu_stops.forced || is_point) && step != cpu_history.met_step &&
                       !cpu_history.has_no_points &&
                       (step >= cpu_stops.forced || passes_filter() ||
                        (cpu_stops.is_wanted && cpu_stops.is_wanted()));
    if (stops) {
        cpu_history.met_step = step;
    }
    return stops;
}

bool cpu_stops_here(void)
{
    return stops_at(true);
}

bool cpu_pass_point(cpu_trap kind, bool is_point, bool can_jump)
{
    return !stops_at(is_point) || engine_pause(kind, can_jump);
}

void cpu_raise_fault(uint32_t status, uint32_t address, bool can_jump)
{
    cpu_fault = (cpu_fault_record){.status = status, .address = address};
    engine_pause(CPU_FAULT, can_jump);
}

bool cpu_heed(const char *objection, bool can_jump)
{
    if (objection) {
        cpu_fault = (cpu_fault_record){.words = objection};
        engine_pause(CPU_FAULT, can_jump);
    }
    return !objection;
}

/* ---- The hook ---- */

static bool wants_look(const memory_code_note *note)
{
    return (cpu_history.step >= cpu_history.look_step || cpu.pc == cpu_history.look_pc ||
            note->marks &
                (MEMORY_BREAKPOINT | MEMORY_ENDLESS_LOOP | MEMORY_ALLOCATOR | MEMORY_FAILURE)) &&
           cpu_history.step != cpu_history.looked_step;
}

static bool may_begin(const memory_code_note *note)
{
    const bool can_jump = !note->it_state;
    if (engine_is_discarding) {
        access_instruction.kind = ACCESS_VOID;
        if (can_jump) {
            engine_end_discarding();
        }
        return false;
    }
    if (!instruction_finish()) {
        cpu_raise_fault(PAWL_CFSR_STACK_OVERFLOW, 0, can_jump);
        return false;
    }
    if (wants_look(note) && !nvic_is_due()) {
        cpu_history.looked_step = cpu_history.step;
        if (!engine_pause(CPU_LOOK, can_jump)) {
            return false;
        }
    }
    if (nvic_is_due()) {
        engine_pause(CPU_EXCEPTION_DUE, can_jump);
        return false;
    }
    return !cpu.is_protected || cpu_heed(mpu_objection(cpu.pc, MPU_EXECUTE), can_jump);
}

G_GNUC_NO_INLINE static void attend(memory_code_note *note)
{
    if (!may_begin(note)) {
        return;
    }
    if (note->kind == THUMB_PLAIN) {
        if (cpu_pass_point(CPU_POINT, note->marks & MEMORY_CONTESTED, !note->it_state)) {
            plan_attention();
            if (cpu_tracer) {
                cpu_tracer();
            }
        }
        return;
    }
    const uint16_t *code = memory_code(cpu.pc);
    if (!note->kind) {
        note->kind = (uint8_t)instruction_decode(code);
    }
    const bool is_contested =
        note->marks & MEMORY_CONTESTED || instruction_is_point(note->kind, code);
    if (cpu_pass_point(CPU_POINT, is_contested, !note->it_state)) {
        plan_attention();
        if (cpu_tracer) {
            cpu_tracer();
        }
        instruction_execute(note->kind, code, !note->it_state);
    }
}

static void before_instruction(uc_engine *unused G_GNUC_UNUSED, uint64_t address,
                               uint32_t size G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
    cpu.pc = (uint32_t)address;
    access_instruction = (access_progress){0};
    memory_code_note *note = memory_note(cpu.pc);
    if (G_UNLIKELY(++cpu_history.step >= self.attention_step || note->kind != THUMB_PLAIN ||
                   note->marks || cpu.pc == cpu_history.look_pc)) {
        attend(note);
    }
}

/* ---- From outside ---- */

void cpu_start(bool is_searched)
{
    memory_start();
    engine_open();
    uc_hook hook;
    uc_hook_add(engine, &hook, UC_HOOK_CODE, before_instruction, NULL, 1, 0);
    instruction_start(is_searched);
    self.at_reset = cpu_registers_new();
    cpu_save(self.at_reset);
    cpu_history = (cpu_counts){.step = 1, .look_step = UINT64_MAX};
    state_add(&cpu, sizeof cpu);
    state_add_history(&cpu_history, sizeof cpu_history);
    words_start(is_searched);
    exceptions_start();
    nvic_start();
    systick_start();
    cycles_start();
    mpu_start();
    models_start();
}

void cpu_reset(uint32_t vector_table)
{
    cpu_restore(self.at_reset);
    cpu = (cpu_state){.pc = memory_word(vector_table + 4) & ~1U};
    engine_set(UC_ARM_REG_SP, memory_word(vector_table));
    nvic_reset(vector_table);
    systick_reset();
    cycles_reset();
    mpu_reset();
    models_reset();
    exceptions_reset();
}

void cpu_disturb(void)
{
    engine_seize();
    cpu_history.step++;
    commute_note_disturbance();
}

void cpu_seize(void)
{
    engine_seize();
}

void cpu_repeat(void)
{
    self.repeats = true;
}

void cpu_skip(void)
{
    const uint16_t *code = memory_code(cpu.pc);
    if (memory_note(cpu.pc)->kind != THUMB_HOST_CALL) {
        engine_seize();
    }
    cpu.pc += thumb_size(code);
    cpu_history.step++;
    self.is_past = true;
}

static cpu_trap resume(void)
{
    if (engine_is_seized()) {
        instruction_forget();
    }
    /* The hook counts the step again. */
    if (engine_is_seized() || self.is_past) {
        cpu_history.step--;
        cpu_attend();
    }
    self.is_past = false;
    return engine_run();
}

cpu_trap cpu_run(void)
{
    const bool repeats = self.repeats && !engine_is_seized();
    self.repeats = false;
    if (repeats) {
        return CPU_HOST_CALL;
    }
    for (;;) {
        if (nvic_is_due() && (engine_is_seized() || self.is_past)) {
            return stops_at(true) ? CPU_NVIC_POINT : CPU_EXCEPTION_DUE;
        }
        const cpu_trap trap = resume();
        if (trap == ENGINE_DEVICE) {
            peripherals_serve();
            if (nvic.wants_reset) {
                return CPU_RESET;
            }
        } else if (trap == CPU_EXCEPTION_DUE) {
            engine_seize();
        } else if (trap == ENGINE_SKIP) {
            cpu.has_event &= memory_note(cpu.pc)->kind != THUMB_WFE;
            cpu_skip();
        } else {
            if (trap == CPU_WFI || trap == CPU_WFE) {
                cpu_skip();
            } else if (trap == CPU_POINT || trap == CPU_NVIC_POINT) {
                words_settle();
            }
            return trap;
        }
    }
}
