/* Which contexts touch which bytes, as learnt from all schedules so far.

   An access is contested if a context that could preempt it touches the same bytes, and one of the
   two writes. Only there can an interruption do something that it could not do a little later. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PAWL_HARDWARE_LEVEL = 8, PAWL_SHARING_PAGE_BITS = 12, PAWL_SHARING_GROUP = 8 };

/* Eight bytes of firmware memory, with a byte here for each. Bit n of it speaks of level n. Both
   are indexed by whether the access writes. */
typedef struct {
    uint64_t touched_above[2]; /* A context above that level has made such an access. */
    uint64_t judged_at[2];     /* Such an access has been open to contexts above that level. */
} pawl_sharing_group;

/* How an access stands to other contexts. Only those above `ceiling` can preempt it; it can itself
   have preempted those below `level`. */
typedef struct {
    uint8_t level, ceiling;
} pawl_standing;

extern pawl_sharing_group **pawl_sharing_pages;

void pawl_sharing_start(bool is_shared);

/* Notes the access, and returns whether it is contested. */
bool pawl_sharing_judge(uintptr_t address, size_t size, bool is_write, pawl_standing standing);

/* Whether any context above the level touches the bytes at all. */
bool pawl_sharing_touched_above(uintptr_t address, size_t size, unsigned level);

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

static inline uint64_t pawl_sharing_rivals(const pawl_sharing_group *group, bool is_write)
{
    return group->touched_above[true] | (is_write ? group->touched_above[false] : 0);
}

static inline bool pawl_sharing_knows(const pawl_sharing_group *group, uint64_t lanes,
                                      bool is_write, pawl_standing standing)
{
    return !(lanes &
             ((~group->touched_above[is_write] & PAWL_EACH_BYTE((1U << standing.level) - 1)) |
              (~group->judged_at[is_write] & PAWL_EACH_BYTE(1U << standing.ceiling))));
}

/* The same as pawl_sharing_judge, and quick for a small access that teaches nothing. */
static inline bool pawl_sharing_contested(uintptr_t address, size_t size, bool is_write,
                                          pawl_standing standing)
{
    const pawl_sharing_group *group = pawl_sharing_group_of(address);
    if (group && address % PAWL_SHARING_GROUP + size <= PAWL_SHARING_GROUP) {
        const uint64_t lanes = pawl_sharing_lanes(address, size);
        if (pawl_sharing_knows(group, lanes, is_write, standing)) {
            return pawl_sharing_rivals(group, is_write) & lanes &
                   PAWL_EACH_BYTE(1U << standing.ceiling);
        }
    }
    return pawl_sharing_judge(address, size, is_write, standing);
}
