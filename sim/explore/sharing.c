#include "sharing.h"

#include "host.h"

#include <pawl/check.h>

enum {
    PAGE_SIZE = 1 << PAWL_SHARING_PAGE_BITS,
    PAGE_GROUPS = PAGE_SIZE / PAWL_SHARING_GROUP,
    PAGES = 1 << (32 - PAWL_SHARING_PAGE_BITS),
    PAGES_USED_MAX = (512 << 20) / PAGE_SIZE,
};

static struct {
    bool lock;
    uint64_t surprises;
    size_t pages_used;
    pawl_sharing_group *pages[PAGES];
    pawl_sharing_group pool[PAGES_USED_MAX][PAGE_GROUPS];
} * shared;

pawl_sharing_group **pawl_sharing_pages;

void pawl_sharing_start(bool is_shared)
{
    shared = pawl_host_reserve(sizeof *shared, is_shared);
    pawl_sharing_pages = shared->pages;
}

uint64_t pawl_sharing_surprises(void)
{
    return shared->surprises;
}

static pawl_sharing_group *add_page(uintptr_t address)
{
    if (address >= (uintptr_t)pawl_search_data && address < (uintptr_t)pawl_pins_data) {
        pawl_fail(PAWL_FAULT_CRASH, "access to memory that it may not touch", NULL, NULL);
    }
    if (shared->pages_used + PAWL_JOB_WORKERS_MAX >= PAGES_USED_MAX) {
        pawl_host_refuse("the firmware touches more than 500 MiB of memory");
    }
    pawl_host_lock(&shared->lock);
    pawl_sharing_group **page = &shared->pages[(uint32_t)address >> PAWL_SHARING_PAGE_BITS];
    if (!*page) {
        *page = shared->pool[shared->pages_used++];
    }
    pawl_host_unlock(&shared->lock);
    return pawl_sharing_group_of(address);
}

static void learn(pawl_sharing_record *record, uint64_t lanes, bool is_write,
                  pawl_standing standing)
{
    pawl_host_lock(&shared->lock);
    const uint64_t before[2] = {pawl_sharing_rivals(record, false),
                                pawl_sharing_rivals(record, true)};
    record->threatened[is_write] |= lanes & PAWL_EACH_BYTE(standing.preempts);
    for (int writes = 0; writes < 2; writes++) {
        if (pawl_sharing_rivals(record, writes) & ~before[writes] & record->judged[writes]) {
            shared->surprises++;
        }
    }
    record->judged[is_write] |= lanes & PAWL_EACH_BYTE(standing.open_as);
    pawl_host_unlock(&shared->lock);
}

static size_t part_in_group(uintptr_t address, uintptr_t end)
{
    const size_t room = PAWL_SHARING_GROUP - address % PAWL_SHARING_GROUP;
    return end - address < room ? end - address : room;
}

bool pawl_sharing_judge(uintptr_t address, size_t size, bool is_write, pawl_among among,
                        pawl_standing standing)
{
    if (address >= (uintptr_t)pawl_trace_data && address < (uintptr_t)pawl_steps_data) {
        return false;
    }
    uint64_t contests = 0;
    /* Most ranges are whole groups that teach nothing. */
    for (; size >= PAWL_SHARING_GROUP && address % PAWL_SHARING_GROUP == 0;
         address += PAWL_SHARING_GROUP, size -= PAWL_SHARING_GROUP) {
        const pawl_sharing_group *group = pawl_sharing_group_of(address);
        if (!group || pawl_sharing_news(&group->among[among], is_write, standing)) {
            break;
        }
        contests |= pawl_sharing_contests(&group->among[among], is_write, standing);
    }
    for (const uintptr_t end = address + size; address < end;) {
        const size_t part = part_in_group(address, end);
        const uint64_t lanes = pawl_sharing_lanes(address, part);
        pawl_sharing_group *group = pawl_sharing_group_of(address);
        if (!group) {
            /* A wild range faults here, as the access itself would, and does not fill the pool. */
            (void)*(const volatile char *)address;
            group = add_page(address);
        }
        pawl_sharing_record *record = &group->among[among];
        if (pawl_sharing_news(record, is_write, standing) & lanes) {
            learn(record, lanes, is_write, standing);
        }
        contests |= pawl_sharing_contests(record, is_write, standing) & lanes;
        address += part;
    }
    return contests;
}
