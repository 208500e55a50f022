/* Which contexts touch which bytes, as learnt from all schedules so far.

   An access is contested if a context that could preempt it touches the same bytes, and one of the
   two writes. Only there can an interruption do something that it could not do a little later.

   This is kept twice over: among the levels of interrupt priority, and among the threads of level
   0. Any thread counts as able to preempt any other, since priorities change and are inherited. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PAWL_HARDWARE_LEVEL = 8, PAWL_SHARING_PAGE_BITS = 12, PAWL_SHARING_GROUP = 8 };

typedef enum { PAWL_AMONG_LEVELS, PAWL_AMONG_THREADS } pawl_among;

/* Eight bytes of firmware memory, with a byte here for each. Bit n of it speaks of context n. Both
   are indexed by whether the access writes. */
typedef struct {
    uint64_t threatened[2]; /* A context that can preempt it has made such an access. */
    uint64_t judged[2];     /* Such an access of its own has been open to preemption. */
} pawl_sharing_record;

typedef struct {
    pawl_sharing_record among[2];
} pawl_sharing_group;

/* How an access stands to other contexts, with a bit for each: those that it can have preempted,
   and the one as which it is open to preemption, if any. */
typedef struct {
    uint8_t preempts, open_as;
} pawl_standing;

/* Only those above `ceiling` can preempt it; it can itself have preempted those below `level`. */
static inline pawl_standing pawl_sharing_level(unsigned level, unsigned ceiling)
{
    return (pawl_standing){(uint8_t)((1U << level) - 1), (uint8_t)(1U << ceiling)};
}

/* Threads from the last bit on share it, and so each of them is its own rival. */
static inline pawl_standing pawl_sharing_thread(unsigned thread)
{
    enum { LAST = 7 };
    return thread < LAST ? (pawl_standing){(uint8_t) ~(1U << thread), (uint8_t)(1U << thread)}
                         : (pawl_standing){UINT8_MAX, 1U << LAST};
}

extern pawl_sharing_group **pawl_sharing_pages;

void pawl_sharing_start(bool is_shared);

/* Notes the access, and returns whether it is contested. */
bool pawl_sharing_judge(uintptr_t address, size_t size, bool is_write, pawl_among among,
                        pawl_standing standing);

/* Grows whenever an access that was passed over turns out to be contested. */
uint64_t pawl_sharing_surprises(void);

#define PAWL_EACH_BYTE(bits) (UINT64_C(0x0101010101010101) * (uint8_t)(bits))

static inline uint64_t pawl_sharing_lanes(uintptr_t address, size_t size)
{
    return UINT64_MAX >> 8 * (PAWL_SHARING_GROUP - size) << 8 * (address % PAWL_SHARING_GROUP);
}

/* Addresses beyond 32 bits fold onto lower ones, which can only make more accesses contested. */
static inline pawl_sharing_group *pawl_sharing_group_of(uintptr_t address)
{
    pawl_sharing_group *page = pawl_sharing_pages[(uint32_t)address >> PAWL_SHARING_PAGE_BITS];
    return page ? &page[address % (1U << PAWL_SHARING_PAGE_BITS) / PAWL_SHARING_GROUP] : NULL;
}

static inline uint64_t pawl_sharing_rivals(const pawl_sharing_record *record, bool is_write)
{
    return record->threatened[true] | (is_write ? record->threatened[false] : 0);
}

/* These three are not zero in each byte for which the access would teach something; is contested;
   or either. */
static inline uint64_t pawl_sharing_news(const pawl_sharing_record *record, bool is_write,
                                         pawl_standing standing)
{
    return (~record->threatened[is_write] & PAWL_EACH_BYTE(standing.preempts)) |
           (~record->judged[is_write] & PAWL_EACH_BYTE(standing.open_as));
}

static inline uint64_t pawl_sharing_contests(const pawl_sharing_record *record, bool is_write,
                                             pawl_standing standing)
{
    return pawl_sharing_rivals(record, is_write) & PAWL_EACH_BYTE(standing.open_as);
}

static inline uint64_t pawl_sharing_doubts(const pawl_sharing_record *record, bool is_write,
                                           pawl_standing standing)
{
    return pawl_sharing_news(record, is_write, standing) |
           pawl_sharing_contests(record, is_write, standing);
}

/* The same as pawl_sharing_judge, and quick for a small access that teaches nothing. */
static inline bool pawl_sharing_contested(uintptr_t address, size_t size, bool is_write,
                                          pawl_among among, pawl_standing standing)
{
    const pawl_sharing_group *group = pawl_sharing_group_of(address);
    if (group && address % PAWL_SHARING_GROUP + size <= PAWL_SHARING_GROUP) {
        const pawl_sharing_record *record = &group->among[among];
        const uint64_t lanes = pawl_sharing_lanes(address, size);
        if (!(pawl_sharing_news(record, is_write, standing) & lanes)) {
            return pawl_sharing_contests(record, is_write, standing) & lanes;
        }
    }
    return pawl_sharing_judge(address, size, is_write, among, standing);
}

/* Whether a context that can preempt that one touches the bytes at all. If none does, one that
   touches them later is a surprise. */
static inline bool pawl_sharing_is_threatened(const void *address, size_t size, pawl_among among,
                                              uint8_t context_bit)
{
    return pawl_sharing_contested((uintptr_t)address, size, true, among,
                                  (pawl_standing){.open_as = context_bit});
}
