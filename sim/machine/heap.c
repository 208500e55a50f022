#include "heap.h"

#include "conflicts.h"
#include "machine.h"
#include "machine/image.h"

#include <glib.h>

/* A chunk starts with its size. A free one then has the address of the next, which is higher. */
enum { CHUNK_HEADER = 4 };

static const char *const allocator_names[] = {
    "free", "malloc", "realloc", "memalign", "mallinfo", "__malloc_grow_chunk",
};

memory_range heap;

static memory_range allocator[G_N_ELEMENTS(allocator_names)];
static uint32_t free_list;

void heap_start(void)
{
    free_list = machine_is_foreign() ? 0 : image_symbol("__malloc_free_list");
    for (size_t i = 0; free_list && i < G_N_ELEMENTS(allocator); i++) {
        allocator[i] = image_function(allocator_names[i]);
    }
    if (allocator[0].size) {
        heap.start = image_symbol("__heap_start");
        heap.size = image_symbol("__heap_end") - heap.start;
        memory_note(allocator[0].start)->marks |= MEMORY_FREE;
    }
}

static bool allocator_runs(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(allocator); i++) {
        if (cpu.pc - allocator[i].start < allocator[i].size) {
            return true;
        }
    }
    return false;
}

static bool is_free(uint32_t address)
{
    for (uint32_t chunk = memory_word(free_list), last = 0; chunk > last && chunk < address;
         last = chunk, chunk = memory_word(chunk + CHUNK_HEADER)) {
        if (address - chunk >= CHUNK_HEADER && address - chunk < memory_word(chunk)) {
            return true;
        }
    }
    return false;
}

bool heap_is_contested(const access_record *wanted)
{
    return conflicts_judge(&(access_record){.address = free_list,
                                            .offset = (uint32_t)memory_ram_offset(free_list, 4),
                                            .size = 4,
                                            .is_write = wanted->is_write && allocator_runs()});
}

bool heap_allows(const access_record *wanted)
{
    return allocator_runs() || !is_free(wanted->address);
}

void heap_look(void)
{
    if (memory_note(cpu.pc)->marks & MEMORY_FREE && is_free(cpu_get(0))) {
        machine_fail(PAWL_FAULT_CRASH, "this frees memory that is already free");
    }
}
