#include "flash_pages.h"

#include "declared.h"
#include "machine/board.h"

#include <glib.h>

/* Addresses with the same top byte are of one kind of memory. */
enum { ERASED = 0xFF, KIND_SHIFT = 24, LOW_FLASH_END = 0x10000000 };

static GArray *ranges;

void flash_pages_add(memory_range range)
{
    const uint32_t start = range.start & -LAYOUT_PAGE_SIZE;
    const uint32_t end = (range.start + range.size + LAYOUT_PAGE_SIZE - 1) & -LAYOUT_PAGE_SIZE;
    uint8_t page[LAYOUT_PAGE_SIZE];
    memset(page, ERASED, sizeof page);
    for (uint32_t address = start; address != end; address += sizeof page) {
        memory_write(address, page, sizeof page);
    }
    ranges = ranges ?: g_array_new(false, false, sizeof(memory_range));
    g_array_append_vals(ranges, &(memory_range){start, end - start}, 1);
}

void flash_pages_add_declared(uint32_t vector_table, uint32_t stack_top)
{
    for (unsigned i = 0; i < declared.memory->len; i++) {
        const layout_region *each = &g_array_index(declared.memory, layout_region, i);
        const uint32_t kind = each->start >> KIND_SHIFT;
        if ((each->start < LOW_FLASH_END || kind == vector_table >> KIND_SHIFT) &&
            kind != (stack_top - 1) >> KIND_SHIFT) {
            flash_pages_add((memory_range){each->start, each->size});
        }
    }
}

bool flash_pages_have(uint32_t address)
{
    for (unsigned i = 0; ranges && i < ranges->len; i++) {
        const memory_range each = g_array_index(ranges, memory_range, i);
        if (address - each.start < each.size) {
            return true;
        }
    }
    return false;
}

void flash_pages_watch(void)
{
    for (unsigned i = 0; ranges && i < ranges->len; i++) {
        const memory_range each = g_array_index(ranges, memory_range, i);
        machine_note_dma(each.start, each.size, false);
    }
}
