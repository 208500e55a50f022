/* Backtraces from the unwind tables, through libgcc. The C library has no tables, so one that
   starts there goes on from a return address that it finds. */
#include <pawl/harness/harness.h>
#include <pawl/port/scheduler.h>
#include <pawl_faults.h>

#include <unwind.h>

enum { SP = 13, LR = 14, PC = 15, THUMB = 1, XPSR_PADDED = 1 << 9, SCAN_WORDS = 256 };
enum { FLOATING_POINT_WORDS = 18 };

const pawl_exception_frame *pawl_interrupted;

extern const char pawl_code_start[], pawl_code_end[];
extern const uint32_t pawl_bss_end[];

/* The state that libgcc unwinds from, and its entry that takes one. */
typedef struct {
    uint32_t flags;
    uint32_t registers[16];
} unwind_start;

/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
_Unwind_Reason_Code __gnu_Unwind_Backtrace(_Unwind_Trace_Fn trace, void *data, unwind_start *start);

typedef struct {
    uintptr_t *addresses;
    size_t capacity;
    size_t count;
    uintptr_t last_stack_pointer;
} frames;

static bool is_code(uintptr_t address)
{
    return address >= (uintptr_t)pawl_code_start + 4 && address <= (uintptr_t)pawl_code_end;
}

static bool is_stack(uintptr_t address)
{
    return address >= (uintptr_t)pawl_stack_limit && address <= (uintptr_t)pawl_bss_end;
}

static void add(frames *found, uintptr_t return_address)
{
    if (found->count < found->capacity && is_code(return_address)) {
        found->addresses[found->count++] = (return_address & ~(uintptr_t)THUMB) - 1;
    }
}

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *data)
{
    frames *found = data;
    add(found, _Unwind_GetIP(context));
    found->last_stack_pointer = _Unwind_GetGR(context, SP);
    /* The tables are wrong about a function that is interrupted as it changes stacks. */
    const bool goes_on = found->count < found->capacity && is_code(_Unwind_GetIP(context)) &&
                         is_stack(found->last_stack_pointer);
    return goes_on ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/* Whether it points behind a BL, or a BLX through a register. */
static bool is_return_address(uint32_t value)
{
    if (!(value & THUMB) || !is_code(value)) {
        return false;
    }
    const uint16_t *next = (const uint16_t *)(value - THUMB);
    return ((next[-2] & 0xF800) == 0xF000 && (next[-1] & 0xD000) == 0xD000) ||
           (next[-1] & 0xFF87) == 0x4780;
}

static void scan_stack(frames *found, const uint32_t *word, uintptr_t top)
{
    for (unsigned i = 0; i < SCAN_WORDS && (uintptr_t)(word + i) < top; i++) {
        if (is_return_address(word[i])) {
            add(found, word[i]);
        }
    }
}

/* The link register may have been pushed already. */
static void drop_repeat(frames *found, size_t index)
{
    uintptr_t *at = &found->addresses[index];
    if (index && index < found->count && at[0] == at[-1]) {
        __builtin_memmove(at, at + 1, (--found->count - index) * sizeof *at);
    }
}

static void unwind_exception(frames *found, const pawl_exception_frame *frame)
{
    const uintptr_t top = frame->exception_return & PAWL_RETURN_TO_PSP
                              ? pawl_thread_stack_top(pawl_cpu.threads->current)
                              : (uintptr_t)pawl_stack_top;
    const pawl_stacked_registers *stacked = pawl_stacked(frame);
    const uint32_t *stack = (const uint32_t *)(stacked + 1);
    if (pawl_stacking_failed(frame)) {
        scan_stack(found, stack, top);
        return;
    }
    stack += frame->exception_return & PAWL_RETURN_BASIC_FRAME ? 0 : FLOATING_POINT_WORDS;
    stack += stacked->xpsr & XPSR_PADDED ? 1 : 0;
    /* The tables describe a whole frame, and this one did not fit. */
    if (pawl_stack_overflowed()) {
        add(found, stacked->pc + 2);
        add(found, stacked->lr);
        const size_t known = found->count;
        scan_stack(found, stack, top);
        drop_repeat(found, known);
        return;
    }

    unwind_start start = {0};
    __builtin_memcpy(&start.registers[4], frame->r4_to_r11, sizeof frame->r4_to_r11);
    start.registers[SP] = (uintptr_t)stack;
    /* libgcc starts at the link register, which it takes for a return address. */
    start.registers[LR] = start.registers[PC] = stacked->pc + 2 + THUMB;
    __gnu_Unwind_Backtrace(add_frame, found, &start);

    /* A leaf leaves the link register alone, and so seems to return to itself. */
    if (found->count == 0 || (found->count > 1 && found->addresses[0] == found->addresses[1] &&
                              found->last_stack_pointer == (uintptr_t)stack)) {
        found->count = 0;
        add(found, stacked->pc + 2);
        const size_t known = found->count;
        start.registers[LR] = start.registers[PC] = stacked->lr;
        __gnu_Unwind_Backtrace(add_frame, found, &start);
        if (found->count == known) {
            scan_stack(found, stack, top);
        }
    }
}

size_t pawl_harness_backtrace(uintptr_t *addresses, size_t capacity)
{
    /* Unwinding a wrecked stack can fault, and the report of that must not try again. */
    static bool unwinding;
    frames found = {.addresses = addresses, .capacity = capacity};
    if (unwinding) {
        return 0;
    }
    unwinding = true;
    if (pawl_interrupted) {
        unwind_exception(&found, pawl_interrupted);
    } else {
        _Unwind_Backtrace(add_frame, &found);
    }
    unwinding = false;
    return found.count;
}
