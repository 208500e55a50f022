#include "flash_pages.h"

#include "declared.h"
#include "machine/board.h"

#include <glib.h>

/* Addresses with the same top byte are of one kind of memory. */
enum { KIND_SHIFT = 24, LOW_FLASH_END = 0x10000000 };

static GArray *ranges;

void flash_pages_add(memory_range range)
{
    const memory_range pages = memory_pages_around(range);
    uint8_t page[LAYOUT_PAGE_SIZE];
    memset(page, FLASH_ERASED, sizeof page);
    for (uint32_t done = 0; done < pages.size; done += sizeof page) {
        memory_write(pages.start + done, page, sizeof page);
    }
    ranges = ranges ?: g_array_new(false, false, sizeof(memory_range));
    g_array_append_val(ranges, pages);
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
