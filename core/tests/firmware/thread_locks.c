/* A thread blocks on each kind of lock, on a join and on a ticker, with and without a timeout. */
#include "blocking.h"

static PAWL_THREAD(2048) blocker, colleague;
static pawl_mutex mutex;
static pawl_recursive_mutex recursive;
static pawl_rwlock rwlock;
static pawl_once once;
static pawl_condition changed;
static pawl_handle handle;
static pawl_ticker ticker;
static bool is_open;

/* It holds everything for a while, as a task or for a thread. */
PAWL_ASYNC(hold_all, {
    pawl_recursive_hold recursive;
    pawl_rwlock_hold writing;
    bool locks_mutex;
})
{
    if (self->locks_mutex) {
        PAWL_AWAIT(pawl_mutex_lock(&mutex));
    }
    PAWL_AWAIT(pawl_recursive_mutex_lock(&recursive, &self->recursive));
    PAWL_AWAIT(pawl_rwlock_write(&rwlock, &self->writing));
    PAWL_AWAIT(pawl_once_begin(&once));
    PAWL_AWAIT(pawl_sleep_until(help_time));
    if (!self->locks_mutex) {
        PAWL_AWAIT(pawl_mutex_lock(&mutex));
    }
    is_open = true;
    pawl_condition_notify_all(&changed);
    pawl_mutex_unlock(&mutex);
    pawl_once_abandon(&once);
    pawl_rwlock_unlock(&rwlock, &self->writing);
    pawl_recursive_mutex_unlock(&recursive, &self->recursive);
}
PAWL_END

static void probe_mutex(void)
{
    PAWL_ASSERT(!pawl_mutex_try_lock(&mutex));
    note('h');
}

static bool lock_mutex(void)
{
    if (!WAIT(pawl_mutex_lock(&mutex))) {
        return false;
    }
    pawl_irq_pend(0);
    pawl_mutex_unlock(&mutex);
    return noted("h");
}

static bool lock_twice(void)
{
    pawl_recursive_hold outer = {0}, inner = {0}, innermost = {0};
    if (!WAIT(pawl_recursive_mutex_lock(&recursive, &outer))) {
        return false;
    }
    PAWL_ASSERT(WAIT(pawl_recursive_mutex_lock(&recursive, &inner)));
    PAWL_ASSERT(pawl_recursive_mutex_try_lock(&recursive, &innermost));
    pawl_recursive_mutex_unlock(&recursive, &innermost);
    pawl_recursive_mutex_unlock(&recursive, &inner);
    pawl_recursive_mutex_unlock(&recursive, &outer);
    return true;
}

static bool lock_to_read(void)
{
    pawl_rwlock_hold hold = {0};
    if (!WAIT(pawl_rwlock_read(&rwlock, &hold))) {
        return false;
    }
    pawl_rwlock_unlock(&rwlock, &hold);
    return true;
}

static bool lock_to_write(void)
{
    pawl_rwlock_hold hold = {0};
    if (!WAIT(pawl_rwlock_write(&rwlock, &hold))) {
        return false;
    }
    pawl_rwlock_unlock(&rwlock, &hold);
    return true;
}

static bool take_over_once(void)
{
    if (!WAIT(pawl_once_begin(&once))) {
        return false;
    }
    pawl_once_abandon(&once);
    return true;
}

static bool has_opened(void *unused PAWL_UNUSED)
{
    return is_open;
}

static bool lock_when_open(void)
{
    pawl_condition_frame frame;
    if (!WAIT(pawl_condition_lock_when(&frame, &changed, &mutex, has_opened, NULL))) {
        return false;
    }
    pawl_mutex_unlock(&mutex);
    return is_open;
}

static bool wait_for_change(void)
{
    pawl_condition_frame frame;
    PAWL_BLOCK(pawl_mutex_lock(&mutex));
    if (!WAIT(pawl_condition_wait(&frame, &changed, &mutex))) {
        return false;
    }
    pawl_mutex_unlock(&mutex);
    return is_open;
}

static bool join_holder(void)
{
    return (handle.task ? WAIT(pawl_join(&handle)) : WAIT(pawl_thread_join(&colleague))) && is_open;
}

static bool await_tick(void)
{
    return WAIT(pawl_ticker_next(&ticker));
}

static bool (*attempt)(void);

static void block(void *with_timeout)
{
    ticker = pawl_ticker_every(pawl_ms(HELP_MS));
    expect_to_block(attempt, *(bool *)with_timeout);
}

PAWL_TASK(holding_task, { hold_all_frame frame; })
{
    PAWL_AWAIT(pawl_call(hold_all, &self->frame, .locks_mutex = attempt == lock_mutex));
}
PAWL_END

static void holding_thread(void *unused PAWL_UNUSED)
{
    hold_all_frame frame;
    PAWL_BLOCK(pawl_call(hold_all, &frame, .locks_mutex = attempt == lock_mutex));
}

static void try_against(bool is_thread, bool with_timeout)
{
    is_open = false;
    help_time = in_ms(HELP_MS);
    if (is_thread) {
        pawl_thread_start(&colleague, holding_thread, NULL, 3);
    } else {
        pawl_spawn_into(&handle, holding_task, 3);
    }
    pawl_thread_start(&blocker, block, &with_timeout, 2);
    pawl_run();
}

PAWL_TASK(joining_task, { PAWL_BRANCHES(2) race; })
{
    PAWL_AWAIT(pawl_within(&self->race, pawl_ms(2), pawl_thread_join(&colleague)));
    PAWL_ASSERT(pawl_timed_out(&self->race));
    PAWL_AWAIT(pawl_thread_join(&colleague));
    note(is_open ? 'j' : '?');
}
PAWL_END

int main(void)
{
    static bool (*const attempts[])(void) = {
        lock_mutex,     lock_twice,      lock_to_read, lock_to_write, take_over_once,
        lock_when_open, wait_for_change, join_holder,  await_tick,
    };
    start_line(0, probe_mutex, 1);
    for (size_t i = 0; i < 4 * COUNT_OF(attempts); i++) {
        attempt = attempts[i / 4];
        try_against(i & 2, i & 1);
    }

    is_open = false;
    help_time = in_ms(HELP_MS);
    pawl_thread_start(&colleague, holding_thread, NULL, 1);
    pawl_spawn(joining_task, 2);
    pawl_run();
    PAWL_ASSERT(noted("j"));

    PAWL_ASSERT(PAWL_BLOCK(pawl_once_begin(&once)) == PAWL_ONCE_INITIALISE);
    pawl_once_finish(&once);
    PAWL_ASSERT(PAWL_BLOCK(pawl_once_begin(&once)) == PAWL_ONCE_DONE);
    return 0;
}
