#include "lease.h"
#include "handoff.h"

#if PAWL_CHECKED

static uintptr_t seal_of(const pawl_lease *lease)
{
    return ~((uintptr_t)lease * 31 + (uintptr_t)lease->root);
}

bool pawl_lease_is_whole(const pawl_lease *lease)
{
    return lease->seal == seal_of(lease);
}

static bool holds(const pawl_task *task, const pawl_lease *lease)
{
    for (const pawl_lease *each = task->leases; each; each = each->outer) {
        if (each == lease) {
            return true;
        }
    }
    PAWL_FOR_EACH_BRANCH (branch, pawl_group_around(&task->waiter)) {
        if (holds(branch, lease)) {
            return true;
        }
    }
    return false;
}

void pawl_lease_begin(pawl_lease *lease, pawl_task *task, const char *message)
{
    const pawl_site *site = pawl_await_of(&task->waiter);
    const uint32_t state = pawl_critical_enter();
    PAWL_REQUIRE_AT(!pawl_lease_is_whole(lease) || !holds(lease->root, lease), message, site,
                    lease->site == site ? NULL : lease->site);
    *lease = (pawl_lease){.outer = task->leases, .root = task->root, .site = site};
    lease->seal = seal_of(lease);
    task->leases = lease;
    task->site = site; /* A branch has had no await of its own yet. */
    pawl_critical_exit(state);
}

#endif
