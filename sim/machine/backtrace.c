#include "backtrace.h"

#include "kernel.h"
#include "link.h"
#include "machine.h"
#include "machine/exceptions.h"
#include "machine/image.h"
#include "thumb.h"

#include <dwarf.h>
#include <glib.h>
#include <pawl/harness/soft_watchdog.h>

#define EXCEPTION_RETURNS 0xFFFFFF00U

enum { FRAME_POINTER = 7 };

typedef struct {
    uint32_t registers[16];
    bool is_behind_call; /* Its PC is a return address. */
} frame;

/* How one instruction's frame leads to its caller's. */
typedef struct {
    bool is_known;
    uint8_t base; /* The register from which the frame's top is found. */
    int32_t top;
    int32_t saved[16]; /* Each register's place, from the top; or 0 if it is not saved. */
} unwind_rule;

static unwind_rule read_rule(uint32_t address)
{
    unwind_rule rule = {0};
    Dwarf_Frame *state;
    if (dwarf_cfi_addrframe(image_unwind_tables(address), address, &state) != 0) {
        return rule;
    }
    Dwarf_Op *operations;
    size_t count;
    rule.is_known = dwarf_frame_cfa(state, &operations, &count) == 0 && count == 1 &&
                    operations->atom == DW_OP_bregx && operations->number < THUMB_PC;
    if (rule.is_known) {
        rule.base = (uint8_t)operations->number;
        rule.top = (int32_t)operations->number2;
    }
    for (int number = 0; number < THUMB_PC; number++) {
        Dwarf_Op room[3];
        if (dwarf_frame_register(state, number, room, &operations, &count) == 0 && count == 2 &&
            operations[0].atom == DW_OP_call_frame_cfa && operations[1].atom == DW_OP_plus_uconst) {
            rule.saved[number] = (int32_t)operations[1].number;
        }
    }
    free(state);
    return rule;
}

static const unwind_rule *rule_at(uint32_t address)
{
    static GHashTable *rules;
    rules = rules ?: g_hash_table_new(NULL, NULL);
    unwind_rule *rule = g_hash_table_lookup(rules, GUINT_TO_POINTER(address));
    if (!rule) {
        rule = g_new(unwind_rule, 1);
        *rule = read_rule(address);
        g_hash_table_insert(rules, GUINT_TO_POINTER(address), rule);
    }
    return rule;
}

static uint32_t address_of(const frame *at)
{
    return (at->registers[THUMB_PC] & ~1U) - at->is_behind_call;
}

static void unwind_exception(frame *at)
{
    static const uint8_t stacked[FRAME_XPSR] = {0, 1, 2, 3, 12, THUMB_LR, THUMB_PC};
    const uint32_t exception_return = at->registers[THUMB_PC];
    const bool is_hardware = at->registers[THUMB_SP] >= EXCEPTIONS_HARDWARE_STACK;
    const bool is_on_psp = exception_return & RETURN_TO_PSP;
    const uint32_t address = is_on_psp && !is_hardware ? cpu_get(CPU_PSP) : at->registers[THUMB_SP];
    for (unsigned word = 0; word < FRAME_XPSR; word++) {
        at->registers[stacked[word]] = memory_word(address + 4 * word);
    }
    const uint32_t above = address + exception_frame_size(exception_return) +
                           (memory_word(address + 4 * FRAME_XPSR) & XPSR_PADDED ? 4 : 0);
    at->registers[THUMB_SP] = !is_hardware ? above
                              : is_on_psp  ? cpu_get(CPU_PSP)
                                           : memory_word(above);
    at->is_behind_call = false;
}

/* Code that has no rule is taken for a leaf, as is a wild address that was called. */
static bool unwind(frame *at)
{
    const frame callee = *at;
    const unwind_rule *rule = memory_code(address_of(at)) ? rule_at(address_of(at)) : NULL;
    if (rule && rule->is_known) {
        const uint32_t top = callee.registers[rule->base] + (uint32_t)rule->top;
        for (unsigned number = 0; number < THUMB_PC; number++) {
            if (rule->saved[number]) {
                at->registers[number] = memory_word(top + (uint32_t)rule->saved[number]);
            }
        }
        at->registers[THUMB_SP] = top;
    }
    if (callee.is_behind_call && !(rule && rule->saved[THUMB_LR])) {
        return false;
    }
    at->registers[THUMB_PC] = at->registers[THUMB_LR];
    at->is_behind_call = true;
    if (at->registers[THUMB_PC] >= EXCEPTION_RETURNS) {
        unwind_exception(at);
    }
    /* A kernel makes up the return address of a thread's function. */
    const bool is_made_up = at->is_behind_call && kernel_is_stack_top(at->registers[THUMB_SP]);
    return memory_code(address_of(at)) && !is_made_up;
}

static frame innermost_frame(void)
{
    frame at = {0};
    for (unsigned number = 0; number < G_N_ELEMENTS(at.registers); number++) {
        at.registers[number] = cpu_get(number);
    }
    /* A sleeping core stands behind its instruction. */
    at.registers[THUMB_PC] -=
        machine.activity == MACHINE_IN_WFI || machine.activity == MACHINE_IN_WFE ? 2 : 0;
    return at;
}

static size_t unwind_all(frame at, uint32_t *addresses, size_t capacity)
{
    size_t count = 0;
    do {
        if (memory_code(address_of(&at))) {
            addresses[count++] = address_of(&at);
        }
    } while (count < capacity && unwind(&at));
    return count;
}

size_t backtrace_take(uint32_t *addresses, size_t capacity)
{
    return unwind_all(innermost_frame(), addresses, capacity);
}

backtrace_start backtrace_here(void)
{
    return (backtrace_start){cpu.pc, cpu_get(THUMB_SP), cpu_get(THUMB_LR), cpu_get(FRAME_POINTER)};
}

size_t backtrace_take_from(backtrace_start start, uint32_t *addresses, size_t capacity)
{
    const frame at = {.registers = {[FRAME_POINTER] = start.frame_pointer,
                                    [THUMB_SP] = start.pointer,
                                    [THUMB_LR] = start.link,
                                    [THUMB_PC] = start.pc}};
    return unwind_all(at, addresses, capacity);
}

uint32_t backtrace_site(void)
{
    enum { DEPTH_MAX = 16 };
    if (image_code_owner(cpu.pc) != CODE_OF_LIBRARY) {
        return cpu.pc;
    }
    frame at = innermost_frame();
    for (unsigned depth = 0; depth < DEPTH_MAX && unwind(&at); depth++) {
        if (image_code_owner(address_of(&at)) != CODE_OF_LIBRARY) {
            return address_of(&at);
        }
    }
    return cpu.pc;
}

size_t pawl_harness_backtrace(uintptr_t *addresses, size_t capacity)
{
    uint32_t *found = g_newa(uint32_t, capacity);
    const size_t count = link_is_live() ? backtrace_take(found, capacity) : 0;
    for (size_t i = 0; i < count; i++) {
        addresses[i] = found[i];
    }
    return count;
}

uintptr_t pawl_harness_watchdog_feeder(void)
{
    const uint32_t variable = link_is_live() ? image_symbol("pawl_watchdog_feeder") : 0;
    return variable ? memory_word(variable) : 0;
}
