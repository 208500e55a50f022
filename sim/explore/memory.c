#include "memory.h"

#include "host.h"

#include <string.h>

/* memcmp passes over unchanged memory far faster than a loop here would. */
enum { WORDS = PAWL_MEMORY_BLOCK / sizeof(uint64_t), CHUNK_BLOCKS = 8 };

typedef struct __attribute__((may_alias)) {
    uint64_t words[WORDS];
} block;

typedef struct {
    block *live;
    block *copy;      /* As of the last sync. */
    uint64_t *epochs; /* For each block, the mark for which its old content is in the log. */
    size_t count;
    uint64_t name;
} span;

typedef struct {
    block content;
    size_t span, index;
    uint64_t epoch;
} log_entry;

static struct {
    span *spans;
    size_t span_count, span_capacity;
    log_entry *log;
    size_t log_length, log_capacity;
    uint64_t digest; /* A sum over the words, so that one change costs the same in any state. */
    uint64_t epoch, last_epoch;
} memory;

void pawl_memory_add(void *start, size_t size, uint64_t name)
{
    const size_t count = (size + sizeof(block) - 1) / sizeof(block);
    block *copy = pawl_host_allocate(count * (sizeof(block) + sizeof(uint64_t)));
    memcpy(copy, start, count * sizeof(block));
    memory.spans =
        pawl_host_grow(memory.spans, &memory.span_capacity, memory.span_count + 1, sizeof(span));
    memory.spans[memory.span_count++] =
        (span){start, copy, (uint64_t *)(copy + count), count, name};
}

static inline bool differ(const block *first, const block *second)
{
    uint64_t difference = 0;
    for (size_t i = 0; i < WORDS; i++) {
        difference |= first->words[i] ^ second->words[i];
    }
    return difference;
}

static void take_in(const span *owner, size_t index)
{
    block *copy = &owner->copy[index];
    if (owner->epochs[index] != memory.epoch) {
        memory.log = pawl_host_grow(memory.log, &memory.log_capacity, memory.log_length + 1,
                                    sizeof(log_entry));
        memory.log[memory.log_length++] =
            (log_entry){*copy, (size_t)(owner - memory.spans), index, owner->epochs[index]};
        owner->epochs[index] = memory.epoch;
    }
    for (size_t i = 0; i < WORDS; i++) {
        const uint64_t word = owner->live[index].words[i];
        if (word != copy->words[i]) {
            const uint64_t place = pawl_scramble(owner->name + (index * WORDS + i) * sizeof word);
            memory.digest += pawl_scramble(place ^ word) - pawl_scramble(place ^ copy->words[i]);
            copy->words[i] = word;
        }
    }
}

static void take_back(const span *owner, size_t index)
{
    owner->live[index] = owner->copy[index];
}

static inline void for_each_change(void (*visit)(const span *, size_t))
{
    for (const span *each = memory.spans; each < memory.spans + memory.span_count; each++) {
        for (size_t first = 0; first < each->count; first += CHUNK_BLOCKS) {
            const size_t end =
                first + CHUNK_BLOCKS < each->count ? first + CHUNK_BLOCKS : each->count;
            if (!memcmp(each->live + first, each->copy + first, (end - first) * sizeof(block))) {
                continue;
            }
            for (size_t i = first; i < end; i++) {
                if (differ(each->live + i, each->copy + i)) {
                    visit(each, i);
                }
            }
        }
    }
}

uint64_t pawl_memory_sync(void)
{
    for_each_change(take_in);
    return memory.digest;
}

void pawl_memory_discard(void)
{
    for_each_change(take_back);
}

pawl_memory_mark pawl_memory_open(void)
{
    const pawl_memory_mark mark = {memory.log_length, memory.digest, ++memory.last_epoch,
                                   memory.epoch};
    memory.epoch = mark.epoch;
    return mark;
}

void pawl_memory_rewind(const pawl_memory_mark *mark)
{
    while (memory.log_length > mark->log_length) {
        const log_entry *entry = &memory.log[--memory.log_length];
        const span *owner = &memory.spans[entry->span];
        owner->live[entry->index] = owner->copy[entry->index] = entry->content;
        owner->epochs[entry->index] = entry->epoch;
    }
    memory.digest = mark->digest;
    memory.epoch = mark->epoch;
}

void pawl_memory_close(const pawl_memory_mark *mark)
{
    memory.epoch = mark->outer_epoch;
}
