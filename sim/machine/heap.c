#include "heap.h"

#include "kernel.h"
#include "machine.h"
#include "machine/state.h"
#include "support/process.h"

#include <glib.h>

/* A word's mark. One that is BEHIND a block also says how many of its bytes are still the block's.
   The rest of the way to a block that closely follows is a GAP. */
enum { BYTES_WITHIN = 3, BEHIND = 4, FIRST = 8, FREED = 16, GAP = 32 };

enum { WORD = 4, HEADER_SIZE = 8, GAP_MAX = 32 };

memory_range heap;

/* A byte for each word of `state_ram`. */
static uint64_t *marks;

void heap_start(void)
{
    marks = process_reserve(memory_ram_size() / WORD);
    state_add_history(&heap, sizeof heap);
}

static uint8_t mark_at(uint32_t address)
{
    const ptrdiff_t offset = memory_ram_offset(address, 1);
    return offset < 0 ? 0 : ((const uint8_t *)marks)[offset / WORD];
}

static void set_mark(uint32_t address, uint8_t mark)
{
    const ptrdiff_t offset = memory_ram_offset(address, 1);
    if (offset >= 0) {
        const size_t index = (size_t)offset / WORD / sizeof *marks;
        uint64_t cell = marks[index];
        ((uint8_t *)&cell)[(size_t)offset / WORD % sizeof cell] = mark;
        state_assign(&marks[index], (uintptr_t)&marks[index], cell);
    }
}

void heap_reset(void)
{
    for (uint32_t address = heap.start; heap_has(address); address += WORD) {
        set_mark(address, 0);
    }
    heap = (memory_range){0};
}

/* ---- A main stack that grows down towards the heap ---- */

static bool may_be_main_stack(uint32_t address)
{
    return kernel_stack_holds(machine_history.main_thread, address);
}

/* Unprivileged code reads MSP as 0. */
static bool is_in_main_stack(uint32_t address)
{
    return may_be_main_stack(address) && address >= (cpu_get(CPU_MSP) ?: UINT32_MAX);
}

static void raise_floor(memory_range block)
{
    const uint32_t end = block.start + block.size;
    if (may_be_main_stack(block.start) && block.start < cpu_get(CPU_MSP)) {
        if (block.size > cpu_get(CPU_MSP) - block.start) {
            machine_fail(PAWL_FAULT_CRASH, "the heap has grown into the main stack");
        }
        cpu_history.main_floor = MAX(cpu_history.main_floor, end);
    }
}

static void lower_floor(memory_range block)
{
    uint32_t *floor = &cpu_history.main_floor;
    if (may_be_main_stack(block.start) && *floor - block.start < block.size + 2 * WORD) {
        for (*floor = block.start; *floor > heap.start && !(mark_at(*floor - WORD) & BEHIND);) {
            *floor -= WORD;
        }
    }
}

/* ---- Blocks ---- */

/* Its header is free memory no more. */
static void mark_before(uint32_t start)
{
    uint32_t size = 0;
    while (size < GAP_MAX && !(mark_at(start - size - WORD) & BEHIND)) {
        const bool is_freed = size >= HEADER_SIZE && mark_at(start - size - WORD) & FREED;
        size = is_freed ? GAP_MAX : size + WORD;
    }
    const bool is_gap = size < GAP_MAX;
    for (uint32_t back = WORD; back <= (is_gap ? size : HEADER_SIZE); back += WORD) {
        set_mark(start - back, is_gap ? GAP : 0);
    }
}

static bool is_within_block(uint32_t address)
{
    while (heap_has(address) && !mark_at(address)) {
        address -= WORD;
    }
    return mark_at(address) & FIRST;
}

/* The word behind a block is padding, or the next block's header. String functions read ahead into
   it, so only a write there is wrong. */
void heap_give(memory_range block)
{
    raise_floor(block);
    if (memory_ram_offset(block.start, block.size) < 0) {
        machine_fail(PAWL_FAULT_CRASH, "the heap has grown beyond the end of RAM");
    }
    mark_before(block.start);
    const uint32_t end = block.start + block.size;
    uint32_t address = block.start;
    for (; address < end + WORD; address += WORD) {
        const uint32_t within = end - MIN(end, address);
        set_mark(address, (uint8_t)((address == block.start ? FIRST : 0) |
                                    (within < WORD ? BEHIND | within : 0)));
    }
    const uint32_t start = heap.size ? MIN(heap.start, block.start) : block.start;
    heap = (memory_range){start, MAX(heap.start + heap.size, address) - start};
}

memory_range heap_take(uint32_t address)
{
    if (mark_at(address) & FREED) {
        machine_fail(PAWL_FAULT_CRASH, "this frees memory that is already free");
    }
    if (address % WORD || !(mark_at(address) & FIRST)) {
        if (is_within_block(address)) {
            machine_fail(PAWL_FAULT_CRASH, "this frees an address in the middle of a block");
        }
        return (memory_range){0};
    }
    memory_range block = {address, 0};
    for (uint32_t within = WORD; within && heap_has(address); address += WORD) {
        within = mark_at(address) & BEHIND ? mark_at(address) & BYTES_WITHIN : WORD;
        set_mark(address, within ? FREED : 0);
        block.size += within;
    }
    lower_floor(block);
    return block;
}

const char *heap_objection(const access_record *wanted)
{
    const uint8_t mark = ((const uint8_t *)marks)[wanted->offset / WORD];
    if (mark & FREED) {
        return is_in_main_stack(wanted->address) ? NULL : "this uses heap memory that is free";
    }
    const bool overruns =
        mark & GAP ? !is_in_main_stack(wanted->address)
                   : mark & BEHIND && wanted->address % WORD + wanted->size > (mark & BYTES_WITHIN);
    return overruns && wanted->is_write ? "this writes beyond the end of a block of the heap"
                                        : NULL;
}
