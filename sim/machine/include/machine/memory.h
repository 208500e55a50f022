/* The machine's address space. A board maps it before the first instruction. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts and sizes are multiples of 4 KiB. */
typedef struct {
    uint32_t start, size;
} memory_range;

/* Flash or ROM, which firmware runs and reads. Returns its bytes, for the caller to fill. */
uint8_t *memory_map_code(memory_range range);

/* It starts as zero. */
void memory_map_ram(memory_range range);

/* Plain memory that is mostly unused, as for peripherals that nothing models. It starts as zero.
   All such ranges together can hold MEMORY_SPARSE_PAGES pages. */
enum { MEMORY_SPARSE_PAGES = 256 };
void memory_map_sparse(memory_range range);

/* The aliases in which an M3 or M4 has a word for each bit of its first MiB of RAM, and of
   peripherals. */
void memory_map_bit_bands(void);

/* Maps each part of the range at which there is nothing yet. */
void memory_map_rest(memory_range range, void (*map_part)(memory_range part));

/* Lets a function run from the RAM that holds it. Once it has run, its code must not change. */
void memory_add_ram_function(memory_range function);

/* Its accesses go to board_read and board_write. */
void memory_map_device(memory_range range);

/* ---- For the machine, a debugger and DMA. These reach code and RAM, and no device. ---- */

bool memory_read(uint32_t address, void *bytes, size_t size);
bool memory_write(uint32_t address, const void *bytes, size_t size);

/* 0 if there is none. */
uint32_t memory_word(uint32_t address);

/* As much of a C string as fits and can be read. It always ends in a null byte. */
void memory_string(uint32_t address, char *text, size_t capacity);

/* Null unless the address is in code, or in RAM that holds functions. */
const uint16_t *memory_code(uint32_t address);

/* Where an address lies in `state_ram`, in bytes; or -1. RAM must fit there up to `size`. */
ptrdiff_t memory_ram_offset(uint32_t address, size_t size);

bool memory_is_sparse(uint32_t address);

/* Sets all sparse ranges to zero again. */
void memory_clear_sparse(void);

/* Fills RAM with STATE_UNDEFINED_WORD. */
void memory_wipe(uint32_t address, uint32_t size);

/* The whole pages that hold it. */
memory_range memory_pages_around(memory_range range);

/* Puts all RAM as it was at power-on: zero, but for a stack that was wiped. Pages of flash
   stay as they are. */
void memory_lose_ram(memory_range stack);

/* Of all RAM that is mapped, in bytes. */
size_t memory_ram_size(void);

/* ---- What the machine notes of each instruction ---- */

enum {
    MEMORY_BREAKPOINT = 1,
    MEMORY_ENDLESS_LOOP = 2,
    MEMORY_CONTESTED = 4, /* One of its later accesses was, where no stop can be made. */
    MEMORY_ALLOCATOR = 8, /* A call that allocator.h follows starts here, or returns to here. */
    MEMORY_FAILURE = 16,  /* See failures.h. */
};

typedef struct {
    uint8_t kind; /* A thumb_kind; 0 until it has first run. */
    uint8_t marks;
    uint8_t it_state;
} memory_code_note;

/* A table for each MiB of code, with a note for each halfword. Workers share them. */
enum { MEMORY_NOTES_SHIFT = 20 };
extern memory_code_note *memory_notes[1 << (32 - MEMORY_NOTES_SHIFT)];

static inline memory_code_note *memory_note(uint32_t address)
{
    return &memory_notes[address >> MEMORY_NOTES_SHIFT][address % (1 << MEMORY_NOTES_SHIFT) / 2];
}

/* Returns whether the mark is new. */
static inline bool memory_mark(uint32_t address, uint8_t mark)
{
    uint8_t *marks = &memory_note(address)->marks;
    return !(*marks & mark) && !(__atomic_fetch_or(marks, mark, __ATOMIC_RELAXED) & mark);
}

/* ---- The bytes of a word that a narrow access reaches ---- */

static inline uint32_t memory_part_of(uint32_t word, uint32_t address, unsigned size)
{
    return word >> address % 4 * 8 & UINT32_MAX >> (32 - 8 * size);
}

static inline uint32_t memory_with_part(uint32_t word, uint32_t address, unsigned size,
                                        uint32_t part)
{
    const uint32_t lanes = UINT32_MAX >> (32 - 8 * size) << address % 4 * 8;
    return (word & ~lanes) | (part << address % 4 * 8 & lanes);
}

/* ---- Within the CPU ---- */

void memory_start(void);

/* Has each instruction of that kind decoded again. */
void memory_forget_kind(uint8_t kind);

/* Gives a page of a sparse range its place in `state_ram`. Returns -1 if none is left. */
ptrdiff_t memory_sparse_offset(uint32_t address);
