/* Memory is compared a page at a time. A page that has not changed for a while is made read-only
   and left out until it faults, so the cost follows what the firmware writes, not what it has. */
#include "memory.h"

#include "host.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    WORDS = PAWL_MEMORY_BLOCK / sizeof(uint64_t),
    PAGE_BLOCKS = 64,
    PAGE_SIZE = PAGE_BLOCKS * PAWL_MEMORY_BLOCK,
    LOW_PAGES = 1 << 20,
    /* A fault and two changes of protection cost about as much as comparing a page so often. */
    SEASON_SYNCS = 128,
};

/* It spreads the names of a span's words evenly. */
#define GOLDEN_STEP UINT64_C(0x9E3779B97F4A7C15)

typedef struct __attribute__((may_alias)) {
    uint64_t words[WORDS];
} block;

/* The blocks of one page, or fewer. */
typedef struct span {
    block *live;
    block *copy;      /* As of the last sync. */
    uint64_t *epochs; /* For each block, the mark for which its old content is in the log. */
    size_t count;
    uint64_t name;
    uint64_t warm; /* A bit for each block that has changed this season. */
    bool is_guarded;
    bool can_be_guarded;
    struct span *next_open;
} span;

typedef struct {
    block content;
    span *owner;
    size_t index;
    uint64_t epoch;
} log_entry;

static struct {
    span *open; /* All that are not guarded. */
    span **by_page;
    struct sigaction on_crash;
    unsigned syncs;
    log_entry *log;
    size_t log_length, log_capacity;
    uint64_t digest; /* A sum over the words, so that one change costs the same in any state. */
    uint64_t epoch, last_epoch;
} memory;

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the library's own, with no wrapper. */
int __real_memcmp(const void *first, const void *second, size_t size);

/* ---- Guards ---- */

static void open_span(span *owner)
{
    if (owner->is_guarded && mprotect(owner->live, PAGE_SIZE, PROT_READ | PROT_WRITE) != 0) {
        pawl_host_refuse("the search has run out of memory mappings");
    }
    owner->is_guarded = false;
    owner->next_open = memory.open;
    memory.open = owner;
}

static void faulted(int signal, siginfo_t *info, void *context)
{
    const uintptr_t page = (uintptr_t)info->si_addr / PAGE_SIZE;
    span *owner = page < LOW_PAGES ? memory.by_page[page] : NULL;
    if (owner && owner->is_guarded) {
        open_span(owner);
    } else {
        memory.on_crash.sa_sigaction(signal, info, context);
    }
}

/* Not in a replay, where the kernel writes what the link receives, and would not fault. */
static void allow_guard(span *owner)
{
    const uintptr_t page = (uintptr_t)owner->live / PAGE_SIZE;
    if (pawl_job_in_hand->order.mode == PAWL_JOB_REPLAY || page >= LOW_PAGES ||
        getpagesize() != PAGE_SIZE) {
        return;
    }
    if (!memory.by_page) {
        memory.by_page = pawl_host_reserve(LOW_PAGES * sizeof(span *), false);
        sigaction(SIGSEGV, NULL, &memory.on_crash);
        struct sigaction first = memory.on_crash;
        first.sa_sigaction = faulted;
        sigaction(SIGSEGV, &first, NULL);
    }
    memory.by_page[page] = owner;
    owner->can_be_guarded = true;
}

/* Takes the span off the list if it does. */
static bool guard_if_cold(span **link)
{
    span *each = *link;
    each->is_guarded =
        each->can_be_guarded && !each->warm && mprotect(each->live, PAGE_SIZE, PROT_READ) == 0;
    each->warm = 0;
    if (each->is_guarded) {
        *link = each->next_open;
    }
    return each->is_guarded;
}

static void end_season(void)
{
    for (span **link = &memory.open; *link;) {
        if (!guard_if_cold(link)) {
            link = &(*link)->next_open;
        }
    }
}

void pawl_memory_add(void *start, size_t size, uint64_t name)
{
    const size_t count = (size + sizeof(block) - 1) / sizeof(block);
    block *copy = pawl_host_allocate(count * (sizeof(block) + sizeof(uint64_t)));
    memcpy(copy, start, count * sizeof(block));
    for (size_t first = 0; first < count;) {
        block *live = (block *)start + first;
        const size_t room = PAGE_BLOCKS - (uintptr_t)live / sizeof(block) % PAGE_BLOCKS;
        span *added = pawl_host_allocate(sizeof *added);
        *added = (span){.live = live,
                        .copy = copy + first,
                        .epochs = (uint64_t *)(copy + count) + first,
                        .count = count - first < room ? count - first : room,
                        .name = pawl_scramble(name + first * sizeof(block))};
        open_span(added);
        if (added->count == PAGE_BLOCKS) {
            allow_guard(added);
        }
        first += added->count;
    }
}

void pawl_memory_add_page(void *start, size_t size)
{
    pawl_memory_add(start, size, (uintptr_t)start);
    allow_guard(memory.open);
    guard_if_cold(&memory.open);
}

/* ---- Changes ---- */

static inline bool differ(const block *first, const block *second)
{
    typedef uint64_t pair __attribute__((vector_size(16), aligned(8), may_alias));
    const pair *one = (const pair *)first;
    const pair *other = (const pair *)second;
    const pair difference =
        (one[0] ^ other[0]) | (one[1] ^ other[1]) | (one[2] ^ other[2]) | (one[3] ^ other[3]);
    return difference[0] | difference[1];
}

__attribute__((always_inline)) static inline void take_in(span *owner, size_t index)
{
    block *copy = &owner->copy[index];
    if (owner->epochs[index] != memory.epoch) {
        if (memory.log_length == memory.log_capacity) {
            memory.log = pawl_host_grow(memory.log, &memory.log_capacity, memory.log_length + 1,
                                        sizeof(log_entry));
        }
        memory.log[memory.log_length++] = (log_entry){*copy, owner, index, owner->epochs[index]};
        owner->epochs[index] = memory.epoch;
    }
    const block *live = &owner->live[index];
    const uint64_t name = owner->name + index * WORDS * GOLDEN_STEP;
#pragma GCC unroll 8
    for (size_t i = 0; i < WORDS; i++) {
        const uint64_t word = live->words[i];
        if (word != copy->words[i]) {
            const uint64_t place = name + i * GOLDEN_STEP;
            memory.digest += pawl_scramble(place ^ word) - pawl_scramble(place ^ copy->words[i]);
            copy->words[i] = word;
        }
    }
}

static void take_back(span *owner, size_t index)
{
    owner->live[index] = owner->copy[index];
}

/* What changed lately mostly changes again. Once that is dealt with, one quick comparison of the
   whole span shows that nothing else has. */
__attribute__((always_inline)) static inline void for_each_change(void (*visit)(span *, size_t))
{
    for (span *each = memory.open; each; each = each->next_open) {
        const block *live = each->live;
        const block *copy = each->copy;
        for (uint64_t warm = each->warm; warm; warm &= warm - 1) {
            const size_t i = (size_t)__builtin_ctzll(warm);
            if (differ(live + i, copy + i)) {
                visit(each, i);
            }
        }
        if (!__real_memcmp(live, copy, each->count * sizeof(block))) {
            continue;
        }
        for (size_t i = 0; i < each->count; i++) {
            if (differ(live + i, copy + i)) {
                each->warm |= UINT64_C(1) << i;
                visit(each, i);
            }
        }
    }
    if (++memory.syncs % SEASON_SYNCS == 0) {
        end_season();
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
        span *owner = entry->owner;
        if (owner->is_guarded) {
            open_span(owner);
        }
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
