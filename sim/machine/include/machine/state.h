/* All that a machine is at one moment: its registers, its RAM, and the structs that its parts name
   here. It is saved, restored and digested whole. */
#pragma once

#include "support/hash.h"

#include <stdbool.h>

/* ---- Structs. Each has a size that is a multiple of 8, and no padding that is ever set. ---- */

/* A small one, which each snapshot copies and each digest reads. */
void state_add(void *start, size_t size);

/* The same for counts and caches that do not bear on what the machine can do next. Digests leave
   them out. */
void state_add_history(void *start, size_t size);

/* Large ones are looked at only after their owner has set `is_touched`. It must, before the next
   snapshot, restore or digest. */
typedef struct {
    bool is_touched;
} state_owner;

void state_add_large(state_owner *owner, void *start, size_t size);

/* ---- Snapshots. They nest, and only the innermost can be restored. ---- */

void state_save(void);
void state_restore(void);

/* Restores it for the last time. */
void state_pop(void);

/* Equal for two states with the same future. */
uint64_t state_digest(void);

/* Of the large structs alone. */
uint64_t state_digest_large(void);

/* Changes a word of state that lies anywhere, starts as zero, and is named by `place`. */
void state_assign(uint64_t *cell, uint64_t place, uint64_t value);

/* ---- RAM, as one array of words. It is the bulk of the state, so each store keeps the digest and
   the undo log up to date. ---- */

/* What RAM holds at power-on, and what a search leaves below a stack pointer. */
#define STATE_UNDEFINED_WORD 0xA5A5A5A5U

typedef struct {
    uint32_t *words;
    uint32_t *epochs; /* When each word was last logged. */
    uint32_t epoch;
    uint64_t digest;
} state_ram_words;

extern state_ram_words state_ram;

void state_start(size_t ram_size);
void state_log_ram(size_t index);

/* Whether nothing has ever been stored in the page of that word. */
enum { STATE_PAGE_WORDS = 1024 };
bool state_page_is_blank(size_t index);

/* Names each word that has been changed since the first snapshot, and not named since. */
void state_list_stores(void (*visit)(size_t index));

/* How deep a thread's stack has been shows in its paint, and tells no states apart. */
static inline uint64_t state_hash_ram(size_t index, uint32_t word)
{
    const uint32_t stack_paint = 0xA5C3A5C3U;
    return hash_word((uint64_t)index << 32 | (word == stack_paint ? STATE_UNDEFINED_WORD : word));
}

static inline void state_store(size_t index, uint32_t word)
{
    const uint32_t before = state_ram.words[index];
    if (word != before) {
        if (state_ram.epochs[index] != state_ram.epoch) {
            state_log_ram(index);
        }
        state_ram.digest += state_hash_ram(index, word) - state_hash_ram(index, before);
        state_ram.words[index] = word;
    }
}
