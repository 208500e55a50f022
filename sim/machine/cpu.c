/* The hook before each instruction counts the steps. For the few kinds of instruction that Unicorn
   runs wrongly or cannot run, it also does what is missing. */
#include "access.h"
#include "commute.h"
#include "conflicts.h"
#include "engine.h"
#include "floors.h"
#include "handover.h"
#include "kernel.h"
#include "machine/exceptions.h"
#include "machine/models.h"
#include "machine/nvic.h"
#include "machine/state.h"
#include "machine/systick.h"
#include "thumb.h"

#include <glib.h>

/* A larger move of the stack pointer is taken for a switch to another stack. */
enum { FRAME_MAX = 1 << 20 };

enum { PUSH_MAX = 32 * 4 };

cpu_state cpu;
cpu_counts cpu_history;
cpu_stop_rules cpu_stops = {.forced = UINT64_MAX, .filter = UINT64_MAX};
cpu_fault_record cpu_fault;
cpu_traits cpu_variant;
void (*cpu_tracer)(void);

static struct {
    uint64_t attention_step; /* From here on the hook takes its slow way. */
    bool is_searched;
    bool is_past; /* Unicorn is paused at an instruction that has been skipped, and does nothing. */
    bool repeats;
    bool watches_alignment;
    cpu_registers *at_reset;

    /* What must follow the instruction in hand. */
    thumb_kind unfinished;
    uint32_t operand;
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
    self.attention_step = cpu_tracer ? 0 : MIN(cpu_stops.forced, cpu_history.look_step);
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
    cpu_fault = (cpu_fault_record){status, address};
    engine_pause(CPU_FAULT, can_jump);
}

/* ---- Single kinds of instruction ---- */

bool cpu_has_floating_context(void)
{
    return cpu.has_used_fpu && nvic_stacks_fpu() && engine_get(UC_ARM_REG_CONTROL) & CONTROL_FPCA;
}

bool cpu_is_privileged(void)
{
    return cpu.vector || !(cpu.control & CONTROL_UNPRIVILEGED);
}

static void follow_masks(void)
{
    conflicts_follow_context();
    if (nvic_is_due()) {
        cpu_attend();
    }
}

static void change_state(uint16_t code)
{
    enum { FAULTMASK = 1, PRIMASK = 2, DISABLES = 0x10 };
    const bool disables = code & DISABLES;
    cpu_history.unmasked_step = disables ? 0 : cpu_history.step;
    cpu.primask = code & PRIMASK ? disables : cpu.primask;
    cpu.faultmask = code & FAULTMASK ? disables : cpu.faultmask;
    follow_masks();
}

static void finish_later(thumb_kind kind, uint32_t operand)
{
    self.unfinished = kind;
    self.operand = operand;
    cpu_attend();
}

enum { SYS_MSPLIM = 10, SYS_PSPLIM, SYS_PRIMASK = 16, SYS_BASEPRI, SYS_BASEPRI_MAX, SYS_FAULTMASK };
enum { SYS_CONTROL = 20 };

static void move_to_special(const uint16_t *code)
{
    const uint32_t value = cpu_get(code[0] & 0xF);
    const uint8_t priority = nvic_base_priority_from(value);
    const unsigned special = code[1] & 0xFF;
    switch (special) {
    case SYS_MSPLIM:
    case SYS_PSPLIM:
        cpu.stack_limits[code[1] & 1] = value & ~7U;
        return;
    case SYS_CONTROL:
        if (value & CONTROL_PSP) {
            handover_note();
        }
        cpu.control = value & (CONTROL_UNPRIVILEGED | CONTROL_PSP);
        return;
    case SYS_PRIMASK:
        cpu.primask = value & 1;
        break;
    case SYS_FAULTMASK:
        cpu.faultmask = value & 1;
        break;
    case SYS_BASEPRI_MAX:
        cpu.basepri = priority && (!cpu.basepri || priority < cpu.basepri) ? priority : cpu.basepri;
        break;
    case SYS_BASEPRI:
        cpu.basepri = priority;
        break;
    default:
        return;
    }
    if (priority != (uint8_t)value && (special == SYS_BASEPRI || special == SYS_BASEPRI_MAX)) {
        finish_later(THUMB_MSR, 0); /* Unicorn keeps all eight bits. */
    }
    follow_masks();
}

/* Whatever is to preempt must do so before a mask goes up. */
static bool may_raise_mask(thumb_kind kind, const uint16_t *code)
{
    enum { DISABLES = 0x10 };
    const unsigned special = code[1] & 0xFF;
    return !cpu.primask && (kind == THUMB_CPS ? code[0] & DISABLES
                                              : special >= SYS_PRIMASK && special <= SYS_FAULTMASK);
}

static bool is_point(thumb_kind kind, const uint16_t *code)
{
    switch (kind) {
    case THUMB_CPS:
    case THUMB_MSR:
        return may_raise_mask(kind, code);
    case THUMB_WFE:
    case THUMB_WFI:
    case THUMB_SEV:
    case THUMB_BKPT:
    case THUMB_STREX:
        return true;
    default:
        return false;
    }
}

/* States that differ only in dead stack must be one. */
static void wipe_stack_from(uint32_t former_pointer)
{
    const uint32_t size = engine_get(UC_ARM_REG_SP) - former_pointer;
    if (size <= FRAME_MAX) {
        memory_wipe(former_pointer, size);
    }
}

static void watch_floors(uint32_t reach)
{
    const uint32_t pointer = engine_get(UC_ARM_REG_SP);
    if (floors_are_near(pointer, reach)) {
        finish_later(THUMB_RESERVE, pointer);
    }
}

/* Where an interrupt could make it overflow is a point. An M0+ makes a large frame by adding a
   negative number, so a release counts too. */
static bool has_overflowed(void)
{
    if (!cpu_variant.is_foreign ||
        (self.unfinished != THUMB_RESERVE && self.unfinished != THUMB_RELEASE)) {
        return false;
    }
    const uint32_t pointer = engine_get(UC_ARM_REG_SP);
    if (pointer < self.operand && floors_are_near(pointer + 1, 0)) {
        memory_note(cpu.pc)->marks |= MEMORY_CONTESTED;
    }
    return floors_are_passed(self.operand, pointer);
}

void cpu_finish_instruction(void)
{
    if (self.unfinished == THUMB_RELEASE) {
        wipe_stack_from(self.operand);
    } else if (self.unfinished == THUMB_STREX) {
        if (!cpu.has_reservation) {
            cpu_set(self.operand, 1);
        }
        cpu.has_reservation = false;
    } else if (self.unfinished == THUMB_MSR) {
        engine_set(UC_ARM_REG_BASEPRI, cpu.basepri);
    }
    self.unfinished = 0;
}

/* Unicorn's own monitor cannot be cleared from outside, so a store that must fail is undone. */
static void store_exclusive(const uint16_t *code)
{
    access_instruction.kind = cpu.has_reservation ? ACCESS_SINGLE : ACCESS_VOID;
    finish_later(THUMB_STREX, thumb_exclusive_status(code));
}

void cpu_watch_alignment(void)
{
    if (!self.watches_alignment) {
        self.watches_alignment = true;
        memory_forget_kind(THUMB_PLAIN);
    }
}

/* Models are built for an M33, whatever the core. */
static bool is_misaligned(const uint16_t *code)
{
    const thumb_address place = thumb_decode_address(code);
    const uint32_t index = place.index == THUMB_PC ? 0 : cpu_get(place.index) << place.shift;
    return (cpu_get(place.base) + index + (uint32_t)place.offset) % place.size &&
           (cpu_variant.needs_alignment || nvic_traps_unaligned()) && cpu.vector != VECTOR_HARDWARE;
}

static uint32_t fault_of(thumb_kind kind, const uint16_t *code, uint32_t *base)
{
    if (kind >= THUMB_FLOAT && thumb_uses_fpu(code)) {
        cpu.has_used_fpu = true;
        if (!nvic_fpu_is_on()) {
            return PAWL_CFSR_NO_FPU;
        }
    }
    if (kind == THUMB_SINGLE) {
        return is_misaligned(code) ? PAWL_CFSR_UNALIGNED : 0;
    }
    if (kind == THUMB_DIVIDE) {
        return nvic_traps_division() && !cpu_get(code[1] & 0xF) ? PAWL_CFSR_DIVISION : 0;
    }
    const bool is_aligned_base = thumb_base(code) == THUMB_SP || thumb_base(code) == THUMB_PC;
    if ((kind != THUMB_MULTIPLE && kind != THUMB_ORDERED) || is_aligned_base) {
        return 0;
    }
    *base = cpu_get(thumb_base(code));
    return *base % (kind == THUMB_ORDERED ? 1U << (code[1] >> 4 & 3) : 4) ? PAWL_CFSR_UNALIGNED : 0;
}

static bool may_still_see_mask(const uint16_t *code)
{
    enum { STALE_INSTRUCTIONS = 2, BARRIER = 0xF3BF, ISB = 0x8F6F };
    return cpu_history.step - cpu_history.unmasked_step <= STALE_INSTRUCTIONS &&
           !(code[-2] == BARRIER && code[-1] == ISB);
}

static void call_supervisor(const uint16_t *code, bool can_jump)
{
    if (!cpu_variant.is_foreign && may_still_see_mask(code)) {
        engine_pause(CPU_HASTY_SVC, can_jump);
    } else if (nvic_call_supervisor()) {
        engine_pause(ENGINE_SKIP, can_jump);
    } else {
        cpu_raise_fault(0, 0, can_jump);
    }
}

/* A kernel's switch saves and loads registers as PUSH and POP would. */
static bool moves_context(const uint16_t *code, uint32_t base)
{
    if (!cpu_variant.is_foreign || !cpu.vector || cpu.vector >= VECTOR_FIRST_IRQ ||
        cpu.vector == VECTOR_HARDWARE || cpu.words_done) {
        return false;
    }
    const thumb_transfer transfer = thumb_decode_transfer(code);
    return kernel_moves_context(base, transfer.count, transfer.is_load);
}

static void execute(thumb_kind kind, const uint16_t *code, bool can_jump)
{
    uint32_t base = 0;
    const uint32_t fault = fault_of(kind, code, &base);
    if (fault) {
        cpu_raise_fault(fault, 0, can_jump);
        return;
    }
    switch (kind) {
    case THUMB_WFE:
        commute_note_side_effect();
        engine_pause(cpu.has_event ? ENGINE_SKIP : CPU_WFE, can_jump);
        break;
    case THUMB_WFI:
    case THUMB_YIELD:
        engine_pause(kind == THUMB_WFI ? CPU_WFI : ENGINE_SKIP, can_jump);
        break;
    case THUMB_HOST_CALL:
    case THUMB_BKPT:
        engine_pause(kind == THUMB_BKPT ? CPU_BREAKPOINT : CPU_HOST_CALL, can_jump);
        break;
    case THUMB_SVC:
        call_supervisor(code, can_jump);
        break;
    case THUMB_SEV:
        commute_note_disturbance();
        cpu.has_event = true;
        break;
    case THUMB_CPS:
    case THUMB_MSR:
        if (cpu_is_privileged()) {
            kind == THUMB_CPS ? change_state(code[0]) : move_to_special(code);
        }
        break;
    case THUMB_CLREX:
    case THUMB_LDREX:
        commute_note_disturbance();
        cpu.has_reservation = kind == THUMB_LDREX;
        break;
    case THUMB_STREX:
        store_exclusive(code);
        break;
    case THUMB_MULTIPLE:
        if (moves_context(code, base)) {
            access_instruction.kind = ACCESS_OWN_STACK;
        } else {
            access_begin_words(code, base);
        }
        break;
    case THUMB_RESERVE:
        watch_floors(FRAME_MAX);
        break;
    case THUMB_PUSH:
        access_instruction.kind = ACCESS_OWN_STACK;
        if (cpu_variant.is_foreign) {
            watch_floors(PUSH_MAX);
        }
        break;
    case THUMB_POP:
    case THUMB_RELEASE:
        access_instruction.kind = ACCESS_OWN_STACK;
        if (self.is_searched) {
            finish_later(THUMB_RELEASE, engine_get(UC_ARM_REG_SP));
        } else if (kind == THUMB_RELEASE && cpu_variant.is_foreign) {
            watch_floors(FRAME_MAX);
        }
        break;
    default:
        break;
    }
}

/* ---- The hook ---- */

static void note_it_block(const uint16_t *code)
{
    uint32_t offset = 2;
    for (uint8_t state = (uint8_t)code[0]; state; state = thumb_advance_it(state)) {
        memory_note(cpu.pc + offset)->it_state = state;
        offset += thumb_size(code + offset / 2);
    }
}

static thumb_kind decode(const uint16_t *code)
{
    const thumb_kind kind = thumb_decode(code);
    if (kind == THUMB_IT) {
        note_it_block(code);
        return THUMB_PLAIN;
    }
    if (kind == THUMB_PLAIN && cpu_variant.is_foreign && thumb_reserves_stack(code)) {
        return THUMB_RESERVE;
    }
    if (kind == THUMB_PLAIN && (cpu_variant.needs_alignment || self.watches_alignment) &&
        thumb_decode_address(code).size) {
        return THUMB_SINGLE;
    }
    const bool is_of_stack = kind >= THUMB_PUSH && !thumb_uses_fpu(code);
    return is_of_stack && !self.is_searched && !cpu_variant.is_foreign ? THUMB_PLAIN : kind;
}

static bool wants_look(const memory_code_note *note)
{
    return (cpu_history.step >= cpu_history.look_step || cpu.pc == cpu_history.look_pc ||
            note->marks &
                (MEMORY_BREAKPOINT | MEMORY_ENDLESS_LOOP | MEMORY_FREE | MEMORY_FAILURE)) &&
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
    if (self.unfinished) {
        const bool overflows = has_overflowed();
        cpu_finish_instruction();
        if (overflows) {
            cpu_raise_fault(PAWL_CFSR_STACK_OVERFLOW, 0, can_jump);
            return false;
        }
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
    return true;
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
        note->kind = (uint8_t)decode(code);
    }
    const bool is_contested = note->marks & MEMORY_CONTESTED || is_point(note->kind, code);
    if (cpu_pass_point(CPU_POINT, is_contested, !note->it_state)) {
        plan_attention();
        if (cpu_tracer) {
            cpu_tracer();
        }
        execute(note->kind, code, !note->it_state);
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
    self.is_searched = is_searched;
    self.at_reset = cpu_registers_new();
    cpu_save(self.at_reset);
    cpu_history = (cpu_counts){.step = 1, .look_step = UINT64_MAX};
    state_add(&cpu, sizeof cpu);
    state_add_history(&cpu_history, sizeof cpu_history);
    access_start(is_searched);
    exceptions_start();
    nvic_start();
    systick_start();
    models_start();
}

void cpu_reset(uint32_t vector_table)
{
    cpu_restore(self.at_reset);
    cpu = (cpu_state){.pc = memory_word(vector_table + 4) & ~1U};
    engine_set(UC_ARM_REG_SP, memory_word(vector_table));
    nvic_reset(vector_table);
    systick_reset();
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
        self.unfinished = 0;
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
            access_serve_device();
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
                access_settle_words();
            }
            return trap;
        }
    }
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
