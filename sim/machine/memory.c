#include "machine/memory.h"

#include "access.h"
#include "flash_pages.h"
#include "machine/state.h"
#include "peripherals.h"
#include "support/process.h"

#include <glib.h>

enum { REGIONS_MAX = 32, PAGE_SIZE = 4096, RAM_MAX = 64 << 20 };

typedef enum { CODE, RAM, SPARSE, ALIAS } region_kind;

typedef struct {
    memory_range range;
    region_kind kind;
    uint8_t *code;
    uint32_t ram_offset;
} region;

/* Workers must agree on the places of pages. */
typedef struct {
    bool lock;
    uint16_t count;
    uint16_t numbers[(UINT64_C(1) << 32) / PAGE_SIZE]; /* From 1. */
} sparse_pages;

memory_code_note *memory_notes[1 << (32 - MEMORY_NOTES_SHIFT)];

static struct {
    region regions[REGIONS_MAX];
    size_t count;
    uint32_t ram_size;
    sparse_pages *sparse; /* They lie at the start of `state_ram`. */
} map;

void memory_start(void)
{
    state_start(RAM_MAX);
    map.sparse = process_reserve_shared(sizeof *map.sparse);
    map.ram_size = MEMORY_SPARSE_PAGES * PAGE_SIZE;
}

static region *add_region(memory_range range, region_kind kind)
{
    if (map.count == REGIONS_MAX) {
        process_refuse("the machine has room for %d regions of memory", REGIONS_MAX);
    }
    map.regions[map.count] = (region){.range = range, .kind = kind};
    return &map.regions[map.count++];
}

static void add_notes(memory_range range)
{
    const uint32_t last = (range.start + range.size - 1) >> MEMORY_NOTES_SHIFT;
    for (uint32_t table = range.start >> MEMORY_NOTES_SHIFT; table <= last; table++) {
        if (!memory_notes[table]) {
            memory_notes[table] =
                process_reserve_shared(sizeof(memory_code_note) << (MEMORY_NOTES_SHIFT - 1));
        }
    }
}

uint8_t *memory_map_code(memory_range range)
{
    region *added = add_region(range, CODE);
    /* An instruction is decoded with the halfwords that follow it. */
    added->code = process_reserve(range.size + PAGE_SIZE);
    access_map_code(range, added->code);
    add_notes(range);
    return added->code;
}

void memory_map_ram(memory_range range)
{
    if (range.size > RAM_MAX - map.ram_size) {
        process_refuse("the machine has room for %d MiB of RAM", (RAM_MAX >> 20) - 1);
    }
    add_region(range, RAM)->ram_offset = map.ram_size;
    access_map_ram(range, map.ram_size);
    map.ram_size += range.size;
}

void memory_map_sparse(memory_range range)
{
    add_region(range, SPARSE);
    peripherals_map_sparse(range);
}

static void map_bit_band(memory_range range)
{
    add_region(range, ALIAS);
    peripherals_map_bit_band(range);
}

void memory_map_bit_bands(void)
{
    memory_map_rest((memory_range){0x22000000, 32 << 20}, map_bit_band);
    memory_map_rest((memory_range){0x42000000, 32 << 20}, map_bit_band);
}

void memory_map_rest(memory_range range, void (*map_part)(memory_range part))
{
    for (uint32_t start = range.start, end = start + range.size; start < end;) {
        memory_range next = {end, 0};
        for (const region *each = map.regions; each < map.regions + map.count; each++) {
            if (each->range.start < next.start && each->range.start + each->range.size > start) {
                next = each->range;
            }
        }
        if (start < next.start) {
            map_part((memory_range){start, next.start - start});
        }
        start = next.start + next.size;
    }
}

void memory_forget_kind(uint8_t kind)
{
    for (size_t table = 0; table < G_N_ELEMENTS(memory_notes); table++) {
        for (size_t i = 0; memory_notes[table] && i < 1 << (MEMORY_NOTES_SHIFT - 1); i++) {
            if (memory_notes[table][i].kind == kind) {
                memory_notes[table][i].kind = 0;
            }
        }
    }
}

void memory_map_device(memory_range range)
{
    peripherals_map_device(range);
}

size_t memory_ram_size(void)
{
    return map.ram_size;
}

ptrdiff_t memory_sparse_offset(uint32_t address)
{
    uint16_t *number = &map.sparse->numbers[address / PAGE_SIZE];
    if (!*number) {
        process_lock(&map.sparse->lock);
        if (!*number && map.sparse->count < MEMORY_SPARSE_PAGES) {
            *number = ++map.sparse->count;
        }
        process_unlock(&map.sparse->lock);
    }
    return *number ? (*number - 1) * PAGE_SIZE + (ptrdiff_t)(address % PAGE_SIZE) : -1;
}

void memory_clear_sparse(void)
{
    for (size_t index = 0; index < map.sparse->count * PAGE_SIZE / sizeof(uint32_t); index++) {
        state_store(index, 0);
    }
}

static const region *region_around(uint32_t address, size_t size)
{
    for (const region *each = map.regions; each < map.regions + map.count; each++) {
        const uint32_t distance = address - each->range.start;
        if (distance < each->range.size) {
            return size <= each->range.size - distance ? each : NULL;
        }
    }
    return NULL;
}

ptrdiff_t memory_ram_offset(uint32_t address, size_t size)
{
    const region *found = region_around(address, size);
    if (!found || found->kind == CODE || found->kind == ALIAS) {
        return -1;
    }
    if (found->kind == SPARSE) {
        return address % PAGE_SIZE + size <= PAGE_SIZE ? memory_sparse_offset(address) : -1;
    }
    return found->ram_offset + (address - found->range.start);
}

bool memory_is_sparse(uint32_t address)
{
    const region *found = region_around(address, 1);
    return found && found->kind == SPARSE;
}

void memory_wipe(uint32_t address, uint32_t size)
{
    const ptrdiff_t offset = memory_ram_offset(address, size);
    for (size_t i = 0; offset >= 0 && i < size / 4; i++) {
        state_store((size_t)offset / 4 + i, STATE_UNDEFINED_WORD);
    }
}

memory_range memory_pages_around(memory_range range)
{
    const uint32_t start = range.start & -PAGE_SIZE;
    return (memory_range){start, ((range.start + range.size + PAGE_SIZE - 1) & -PAGE_SIZE) - start};
}

static bool is_flash(size_t offset)
{
    for (const region *each = map.regions; each < map.regions + map.count; each++) {
        if (each->kind == RAM && offset - each->ram_offset < each->range.size) {
            return flash_pages_have(each->range.start + (uint32_t)offset - each->ram_offset);
        }
    }
    return false;
}

void memory_lose_ram(memory_range stack)
{
    const size_t first = (size_t)memory_ram_offset(stack.start, stack.size) / 4;
    for (size_t page = 0; page < map.ram_size / 4; page += STATE_PAGE_WORDS) {
        const bool is_lost = !state_page_is_blank(page) && !is_flash(4 * page);
        for (size_t i = page; is_lost && i < page + STATE_PAGE_WORDS; i++) {
            state_store(i, i - first < stack.size / 4 ? STATE_UNDEFINED_WORD : 0);
        }
    }
}

void memory_add_ram_function(memory_range function)
{
    const uint32_t end = function.start + function.size;
    for (const region *each = map.regions; each < map.regions + map.count; each++) {
        const memory_range ram = each->range;
        if (each->kind == RAM && function.start < ram.start + ram.size &&
            (end > ram.start || function.start == ram.start)) {
            add_notes(ram);
            access_add_ram_function(ram, function);
        }
    }
}

const uint16_t *memory_code(uint32_t address)
{
    const region *found = region_around(address, sizeof(uint16_t));
    if (found && found->kind == RAM && memory_notes[address >> MEMORY_NOTES_SHIFT]) {
        return (const uint16_t *)state_ram.words + memory_ram_offset(address, 2) / 2;
    }
    return found && found->kind == CODE
               ? (const uint16_t *)(found->code + ((address & ~1U) - found->range.start))
               : NULL;
}

bool memory_read(uint32_t address, void *bytes, size_t size)
{
    const region *found = region_around(address, size);
    if (found && found->kind == CODE) {
        memcpy(bytes, found->code + (address - found->range.start), size);
        return true;
    }
    const ptrdiff_t offset = memory_ram_offset(address, size);
    if (offset >= 0) {
        memcpy(bytes, (const char *)state_ram.words + offset, size);
    }
    return offset >= 0;
}

bool memory_write(uint32_t address, const void *bytes, size_t size)
{
    const ptrdiff_t start = memory_ram_offset(address, size);
    for (size_t done = 0; start >= 0 && done < size;) {
        const size_t offset = (size_t)start + done;
        const size_t part = MIN(size - done, 4 - offset % 4);
        uint32_t word = state_ram.words[offset / 4];
        memcpy((char *)&word + offset % 4, (const char *)bytes + done, part);
        state_store(offset / 4, word);
        done += part;
    }
    return start >= 0;
}

uint32_t memory_word(uint32_t address)
{
    uint32_t word = 0;
    memory_read(address, &word, sizeof word);
    return word;
}

void memory_string(uint32_t address, char *text, size_t capacity)
{
    size_t length = 0;
    while (address && length + 1 < capacity && memory_read(address++, text + length, 1) &&
           text[length]) {
        length++;
    }
    text[length] = '\0';
}
