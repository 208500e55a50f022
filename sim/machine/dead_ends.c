#include "dead_ends.h"

#include "machine.h"
#include "machine/nvic.h"
#include "origins.h"
#include "symbols.h"
#include "thumb.h"

#include <glib.h>
#include <stdio.h>

static const char *const default_handlers[] = {"Default_Handler", "DefaultHandler_", NULL};

/* Whether the code there comes round in a circle without a look at anything. */
static bool comes_round(uint32_t address, bool may_sleep)
{
    enum { INSTRUCTIONS_FOLLOWED = 32 };
    uint32_t halfway = 0;
    for (unsigned i = 0; i < INSTRUCTIONS_FOLLOWED; i++) {
        const uint16_t *code = memory_code(address);
        halfway = i == INSTRUCTIONS_FOLLOWED / 2 ? address : halfway;
        const bool sleeps =
            code && (thumb_decode(code) == THUMB_WFI || thumb_decode(code) == THUMB_WFE);
        if (!code || sleeps > may_sleep || !thumb_follow_inert(code, &address)) {
            return false;
        }
        if (address == halfway) {
            return true;
        }
    }
    return false;
}

bool dead_ends_have(uint32_t address)
{
    return comes_round(address, true);
}

bool dead_ends_is_empty_loop(uint32_t address)
{
    return comes_round(address, false);
}

/* Constants may follow the last jump. */
bool dead_ends_trap(memory_range piece)
{
    uint32_t furthest = 0;
    const uint16_t *code;
    for (uint32_t address = piece.start; address - piece.start < piece.size;
         address += thumb_size(code)) {
        if (!(code = memory_code(address)) || thumb_may_leave(code)) {
            return false;
        }
        uint32_t next = address;
        const bool jumps = thumb_follow_inert(code, &next) && next != address + thumb_size(code);
        const uint32_t target = jumps ? next : thumb_branch_target(code, address);
        if (target && target - piece.start >= piece.size) {
            return false;
        }
        furthest = MAX(furthest, target);
        if (jumps && furthest <= address) {
            return true;
        }
    }
    return false;
}

/* Start-up code gives a default handler many weak names. */
static bool is_default_handler(uint32_t address)
{
    enum { WEAK_NAMES_LEAST = 4 };
    unsigned weak_names = 0;
    FOR_EACH_SYMBOL(each)
    {
        if ((each->place.start & ~1U) == address && !each->is_object) {
            if (g_strv_contains(default_handlers, each->name)) {
                return true;
            }
            weak_names += each->is_weak;
        }
    }
    return weak_names >= WEAK_NAMES_LEAST || dead_ends_have(address);
}

bool dead_ends_has_handler(unsigned vector)
{
    static uint32_t last_good[VECTOR_COUNT];
    const uint32_t handler = memory_word(nvic_vector_table() + 4 * vector);
    if (handler && handler == last_good[vector]) {
        return true;
    }
    if (!(handler & 1) || !memory_code(handler) || is_default_handler(handler - 1) ||
        handler - 1 == nvic_handler_of(VECTOR_HARD_FAULT)) {
        return false;
    }
    last_good[vector] = handler;
    return true;
}

void dead_ends_check_handler(unsigned vector)
{
    static const char *const names[VECTOR_FIRST_IRQ] = {[VECTOR_NMI] = "the NMI",
                                                        [VECTOR_SVC] = "the SVC",
                                                        [VECTOR_PENDSV] = "PendSV",
                                                        [VECTOR_SYSTICK] = "SysTick"};
    static char message[PAWL_TEXT_MAX];
    if (dead_ends_has_handler(vector)) {
        return;
    }
    const char *const problem = "is taken, and has no handler of its own";
    vector < VECTOR_FIRST_IRQ
        ? snprintf(message, sizeof message, "%s %s", names[vector], problem)
        : snprintf(message, sizeof message, "line %u %s", vector - VECTOR_FIRST_IRQ, problem);
    machine_fail(PAWL_FAULT_CRASH, message);
}

/* A macro that tests and then loops is an assertion. No idle loop is written so. */
static bool is_loop_of_macro(uint32_t loop)
{
    enum { REACH = 256 };
    for (uint32_t address = loop - REACH; address != loop + REACH; address += 2) {
        const uint16_t *code = memory_code(address);
        const uint32_t target = code ? thumb_branch_target(code, address) : 0;
        const bool decides = target == loop || (address + 2 == loop && target > loop);
        if (decides && origins_are_one(loop, address)) {
            return true;
        }
    }
    return false;
}

/* Unoptimised code has a NOP before its branch. */
static bool spins_in_macro(void)
{
    static uint32_t last_innocent;
    if (machine.activity != MACHINE_SPINS || cpu.pc == last_innocent) {
        return false;
    }
    if (dead_ends_is_empty_loop(cpu.pc) &&
        (is_loop_of_macro(cpu.pc) ||
         (dead_ends_is_empty_loop(cpu.pc - 2) && is_loop_of_macro(cpu.pc - 2)))) {
        return true;
    }
    last_innocent = cpu.pc;
    return false;
}

void dead_ends_check_wait(void)
{
    if (spins_in_macro()) {
        machine_fail(PAWL_FAULT_ASSERT,
                     "the firmware stops for good in a macro's empty loop, as for a failed check");
    }
    if ((cpu.vector || cpu.primask || cpu.basepri || cpu.faultmask) && dead_ends_have(cpu.pc)) {
        machine_fail(PAWL_FAULT_ASSERT,
                     cpu.vector ? "the firmware stops for good in a handler, as for a failed check"
                                : "the firmware stops for good with interrupts masked, as for a "
                                  "failed check");
    }
}
