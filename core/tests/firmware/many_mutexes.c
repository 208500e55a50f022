/* A task locks and unlocks many mutexes at random, while waiters come and give up. After each step
   its priority must be that of the most urgent waiter. */
#include "support.h"

enum { MUTEXES = 12, STEPS = 400, BASE = 2, PRIORITIES = 6 };

typedef struct {
    pawl_mutex mutex;
    pawl_handle claimant;
    pawl_cleanup cleanup;
    bool is_held, has_cleanup;
    unsigned wanted_at; /* The claimant's priority, or 0. */
} slot;

static slot slots[MUTEXES];
static pawl_handle handle;
static uint32_t dice = 1;

static unsigned roll(unsigned sides)
{
    dice = dice * 1664525 + 1013904223;
    return (dice >> 16) % sides;
}

static void do_nothing(void *unused PAWL_UNUSED)
{
}

PAWL_TASK_POOL(claimant, MUTEXES, { pawl_mutex *wanted; })
{
    PAWL_AWAIT(pawl_mutex_lock(self->wanted));
    pawl_mutex_unlock(self->wanted);
}
PAWL_END

static unsigned due_priority(void)
{
    unsigned priority = BASE;
    for (const slot *each = slots; each < slots + MUTEXES; each++) {
        priority = each->wanted_at > priority ? each->wanted_at : priority;
    }
    return priority;
}

PAWL_TASK(holder, {
    unsigned step;
    bool has_cleanups, is_aborted;
})
{
    for (; self->step < STEPS; self->step++) {
        {
            slot *it = &slots[roll(MUTEXES)];
            if (!it->is_held) {
                PAWL_ASSERT(it->is_held = pawl_mutex_try_lock(&it->mutex));
            } else if (roll(4) == 0) {
                pawl_mutex_unlock(&it->mutex);
                it->is_held = it->wanted_at = 0;
            } else if (self->has_cleanups && roll(4) == 0) {
                it->has_cleanup ^= true;
                it->has_cleanup ? pawl_defer(&it->cleanup, do_nothing, NULL)
                                : pawl_cleanup_dismiss(&it->cleanup);
            } else if (!it->wanted_at) {
                it->wanted_at = 1 + roll(PRIORITIES);
                pawl_spawn_into(&it->claimant, claimant, it->wanted_at, .wanted = &it->mutex);
            } else if (roll(2) == 0) {
                pawl_abort(&it->claimant);
                it->wanted_at = 0;
            }
        }
        PAWL_AWAIT(pawl_sleep(pawl_ms(2)));
        PAWL_ASSERT(PAWL_SELF_IF_ANY->waiter.priority == due_priority());
    }
    if (self->is_aborted) {
        pawl_abort(&handle);
        PAWL_AWAIT(pawl_sleep(pawl_seconds(1)));
    }
    for (slot *each = slots; each < slots + MUTEXES; each++) {
        if (each->is_held) {
            pawl_mutex_unlock(&each->mutex);
        }
        each->wanted_at = 0;
        PAWL_ASSERT(PAWL_SELF_IF_ANY->waiter.priority == due_priority());
    }
}
PAWL_END

static void run_and_tidy(void)
{
    pawl_run();
    for (slot *each = slots; each < slots + MUTEXES; each++) {
        PAWL_ASSERT(pawl_mutex_try_lock(&each->mutex));
        pawl_mutex_unlock(&each->mutex);
        each->is_held = each->has_cleanup = each->wanted_at = 0;
    }
}

int main(void)
{
    for (unsigned has_cleanups = 0; has_cleanups < 2; has_cleanups++) {
        pawl_spawn(holder, BASE, .has_cleanups = has_cleanups);
        run_and_tidy();
        pawl_spawn_into(&handle, holder, BASE, .has_cleanups = has_cleanups, .is_aborted = true);
        run_and_tidy();
    }
    return 0;
}
