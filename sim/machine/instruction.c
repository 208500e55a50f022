#include "instruction.h"

#include "access.h"
#include "commute.h"
#include "engine.h"
#include "floors.h"
#include "kernel.h"
#include "machine/nvic.h"
#include "special.h"
#include "usage.h"
#include "words.h"

#include <glib.h>

/* A larger move of the stack pointer is taken for a switch to another stack. */
enum { FRAME_MAX = 1 << 20 };

enum { PUSH_MAX = 32 * 4 };

uint64_t instruction_decoded;

static struct {
    bool is_searched;

    /* What must follow the instruction in hand. */
    thumb_kind unfinished;
    uint32_t operand;
} self;

void instruction_start(bool is_searched)
{
    self.is_searched = is_searched;
}

static void note_it_block(const uint16_t *code)
{
    uint32_t offset = 2;
    for (uint8_t state = (uint8_t)code[0]; state; state = thumb_advance_it(state)) {
        memory_note(cpu.pc + offset)->it_state = state;
        offset += thumb_size(code + offset / 2);
    }
}

thumb_kind instruction_decode(const uint16_t *code)
{
    const thumb_kind kind = usage_refine(thumb_decode(code), code);
    instruction_decoded++;
    if (kind == THUMB_IT) {
        note_it_block(code);
        return THUMB_PLAIN;
    }
    if ((kind == THUMB_PLAIN || kind == THUMB_SINGLE) && cpu_variant.is_foreign &&
        thumb_reserves_stack(code)) {
        return THUMB_RESERVE;
    }
    const bool is_of_stack = kind >= THUMB_PUSH && !thumb_uses_fpu(code);
    return is_of_stack && !self.is_searched && !cpu_variant.is_foreign ? THUMB_PLAIN : kind;
}

static void finish_later(thumb_kind kind, uint32_t operand)
{
    self.unfinished = kind;
    self.operand = operand;
    cpu_attend();
}

bool instruction_is_point(thumb_kind kind, const uint16_t *code)
{
    switch (kind) {
    case THUMB_CPS:
    case THUMB_MSR:
        return special_may_raise_mask(kind, code);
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
    cpu_history.released_top = engine_get(UC_ARM_REG_SP);
    const uint32_t size = (uint32_t)cpu_history.released_top - former_pointer;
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
        memory_mark(cpu.pc, MEMORY_CONTESTED);
    }
    return floors_are_passed(self.operand, pointer);
}

bool instruction_finish(void)
{
    if (!self.unfinished) {
        return true;
    }
    const bool overflows = has_overflowed();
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
    return !overflows;
}

void instruction_forget(void)
{
    self.unfinished = 0;
}

/* Unicorn's own monitor cannot be cleared from outside, so a store that must fail is undone. */
static void store_exclusive(const uint16_t *code)
{
    access_instruction.kind = cpu.has_reservation ? ACCESS_SINGLE : ACCESS_VOID;
    finish_later(THUMB_STREX, thumb_exclusive_status(code));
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

void instruction_execute(thumb_kind kind, const uint16_t *code, bool can_jump)
{
    uint32_t base = 0;
    if (!usage_check(kind, code, can_jump, &base)) {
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
        if (cpu_is_privileged()) {
            special_change_state(code[0]);
        }
        break;
    case THUMB_MSR:
        if (cpu_is_privileged() && special_move(code)) {
            finish_later(THUMB_MSR, 0);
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
            words_begin(code, base);
        }
        break;
    case THUMB_RESERVE:
        watch_floors(FRAME_MAX);
        break;
    case THUMB_PUSH:
        access_instruction.kind = ACCESS_OWN_STACK;
        cpu_history.released_top = 0;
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
