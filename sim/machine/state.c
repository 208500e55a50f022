#include "machine/state.h"

#include "machine/cpu.h"
#include "support/process.h"

#include <glib.h>

enum { STRUCTS_MAX = 128, BLOCK_SIZE = 256 };

typedef struct {
    char *start;
    size_t size;
    bool is_history;
} small_struct;

typedef struct {
    state_owner *owner;
    char *start;
    char *copy; /* As the digest and the undo log know it. */
    size_t size;
} large_struct;

typedef struct {
    uint32_t *word;
    uint32_t before;
} undo_entry;

typedef struct {
    cpu_registers *registers;
    size_t undo_length;
    uint64_t ram_digest, large_digest;
    char small[];
} snapshot;

state_ram_words state_ram;

static struct {
    small_struct small[STRUCTS_MAX];
    large_struct large[STRUCTS_MAX];
    size_t small_count, small_size, large_count;
    uint64_t large_digest;
    size_t ram_size;
    bool *written_pages;  /* In any schedule. */
    GPtrArray *snapshots; /* Those beyond `depth` wait to be used again. */
    unsigned depth;
    undo_entry *undo;
    size_t undo_length, undo_capacity;
    size_t listed_length; /* Of the undo log, by state_list_stores. */
} state;

void state_start(size_t ram_size)
{
    state_ram.words = process_reserve(ram_size);
    state_ram.epochs = process_reserve(ram_size);
    state_ram.epoch = 1;
    state.ram_size = ram_size;
    state.written_pages = g_new0(bool, ram_size / sizeof(uint32_t) / STATE_PAGE_WORDS);
    state.snapshots = g_ptr_array_new();
}

static void add_small(void *start, size_t size, bool is_history)
{
    g_assert(state.small_count < STRUCTS_MAX && size % 8 == 0 && !state.snapshots->len);
    state.small[state.small_count++] = (small_struct){start, size, is_history};
    state.small_size += size;
}

void state_add(void *start, size_t size)
{
    add_small(start, size, false);
}

void state_add_history(void *start, size_t size)
{
    add_small(start, size, true);
}

void state_add_large(state_owner *owner, void *start, size_t size)
{
    g_assert(state.large_count < STRUCTS_MAX && size % sizeof(uint32_t) == 0 && !state.depth);
    state.large[state.large_count++] = (large_struct){owner, start, g_memdup2(start, size), size};
}

/* ---- The undo log ---- */

static void log_word(uint32_t *word, uint32_t before)
{
    if (!state.depth) {
        return;
    }
    if (state.undo_length == state.undo_capacity) {
        state.undo_capacity = 2 * state.undo_capacity + 1024;
        state.undo = g_renew(undo_entry, state.undo, state.undo_capacity);
    }
    state.undo[state.undo_length++] = (undo_entry){word, before};
}

void state_log_ram(size_t index)
{
    state_ram.epochs[index] = state_ram.epoch;
    state.written_pages[index / STATE_PAGE_WORDS] = true;
    log_word(&state_ram.words[index], state_ram.words[index]);
}

bool state_page_is_blank(size_t index)
{
    return !state.written_pages[index / STATE_PAGE_WORDS];
}

/* A word is logged once in each epoch. */
static void begin_epoch(void)
{
    if (++state_ram.epoch == 0) {
        memset(state_ram.epochs, 0, state.ram_size);
        state_ram.epoch = 1;
    }
}

void state_list_stores(void (*visit)(size_t index))
{
    for (; state.listed_length < state.undo_length; state.listed_length++) {
        const uintptr_t offset =
            (uintptr_t)state.undo[state.listed_length].word - (uintptr_t)state_ram.words;
        if (offset < state.ram_size) {
            visit(offset / sizeof(uint32_t));
        }
    }
    begin_epoch();
}

/* ---- Large structs ---- */

static void note_changes(uint32_t *live, uint32_t *copy, size_t count)
{
    for (; count--; live++, copy++) {
        uint32_t word;
        memcpy(&word, live, sizeof word);
        if (word != *copy) {
            const uint64_t place = (uint64_t)(uintptr_t)live << 32;
            state.large_digest += hash_word(place | word) - hash_word(place | *copy);
            log_word(live, *copy);
            log_word(copy, *copy);
            *copy = word;
        }
    }
}

static void note_touched(const large_struct *large)
{
    for (size_t offset = 0; offset < large->size; offset += BLOCK_SIZE) {
        const size_t size = MIN(BLOCK_SIZE, large->size - offset);
        if (memcmp(large->start + offset, large->copy + offset, size) != 0) {
            note_changes((uint32_t *)(large->start + offset), (uint32_t *)(large->copy + offset),
                         size / sizeof(uint32_t));
        }
    }
}

static void discard_touched(const large_struct *large)
{
    memcpy(large->start, large->copy, large->size);
}

static inline void settle_large(void (*settle)(const large_struct *large))
{
    bool was_touched = false;
    for (size_t i = 0; i < state.large_count; i++) {
        if (state.large[i].owner->is_touched) {
            settle(&state.large[i]);
            was_touched = true;
        }
    }
    for (size_t i = 0; was_touched && i < state.large_count; i++) {
        state.large[i].owner->is_touched = false;
    }
}

uint64_t state_digest_large(void)
{
    settle_large(note_touched);
    return state.large_digest;
}

void state_assign(uint64_t *cell, uint64_t place, uint64_t value)
{
    if (value != *cell) {
        const uint64_t salt = hash_word(place);
        state.large_digest += hash_word(salt ^ value) - hash_word(salt ^ *cell);
        log_word((uint32_t *)cell, (uint32_t)*cell);
        log_word((uint32_t *)cell + 1, (uint32_t)(*cell >> 32));
        *cell = value;
    }
}

/* ---- Snapshots ---- */

void state_save(void)
{
    settle_large(note_touched);
    if (state.depth == state.snapshots->len) {
        snapshot *added = g_malloc(sizeof *added + state.small_size);
        added->registers = cpu_registers_new();
        g_ptr_array_add(state.snapshots, added);
    }
    snapshot *saved = state.snapshots->pdata[state.depth++];
    cpu_save(saved->registers);
    saved->undo_length = state.undo_length;
    saved->ram_digest = state_ram.digest;
    saved->large_digest = state.large_digest;
    char *next = saved->small;
    for (size_t i = 0; i < state.small_count; i++) {
        next = mempcpy(next, state.small[i].start, state.small[i].size);
    }
    begin_epoch();
}

void state_restore(void)
{
    const snapshot *saved = state.snapshots->pdata[state.depth - 1];
    cpu_restore(saved->registers);
    settle_large(discard_touched);
    while (state.undo_length > saved->undo_length) {
        const undo_entry *entry = &state.undo[--state.undo_length];
        memcpy(entry->word, &entry->before, sizeof entry->before);
    }
    state.listed_length = MIN(state.listed_length, state.undo_length);
    state_ram.digest = saved->ram_digest;
    state.large_digest = saved->large_digest;
    const char *next = saved->small;
    for (size_t i = 0; i < state.small_count; i++) {
        memcpy(state.small[i].start, next, state.small[i].size);
        next += state.small[i].size;
    }
    begin_epoch();
}

void state_pop(void)
{
    state_restore();
    state.depth--;
}

uint64_t state_digest(void)
{
    settle_large(note_touched);
    uint64_t digest = hash_add_two(cpu_digest_registers(), state_ram.digest, state.large_digest);
    for (size_t i = 0; i < state.small_count; i++) {
        if (!state.small[i].is_history) {
            digest = hash_add_bytes(digest, state.small[i].start, state.small[i].size);
        }
    }
    return digest;
}
