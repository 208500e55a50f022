/* One call ends the waits of several threads, which end at once and are started again. */
#include "blocking.h"

enum { COUNT = 3 };

static PAWL_THREAD(1024) threads[COUNT];
static PAWL_WATCH(int) watched;
static PAWL_CHANNEL(int, 1) closing;
static pawl_semaphore permits;
static pawl_rwlock table;
static pawl_rwlock_hold writing;
static pawl_flags flags;
static pawl_once once;

static void acquire(void *mark)
{
    note(WAIT(pawl_semaphore_acquire(&permits, 1)) ? *(char *)mark : '?');
}

static void release_permits(void)
{
    pawl_semaphore_release(&permits, COUNT);
}

static void read_table(void *mark)
{
    pawl_rwlock_hold hold = {0};
    note(WAIT(pawl_rwlock_read(&table, &hold)) ? *(char *)mark : '?');
    pawl_rwlock_unlock(&table, &hold);
}

static void take_flag(void *mark)
{
    pawl_flags_result result;
    note(WAIT(pawl_flags_wait_one(&flags, 7, &result)) ? *(char *)mark : '?');
}

static void set_flags(void)
{
    pawl_flags_set(&flags, 7);
}

static void observe(void *mark)
{
    pawl_observer observer = {0};
    pawl_watch_try_changed(&watched, &observer, NULL);
    note(WAIT(pawl_watch_changed(&watched, &observer, NULL)) ? *(char *)mark : '?');
}

static void set_watch(void)
{
    pawl_watch_set(&watched, 1);
}

static void await_once(void *mark)
{
    note(WAIT(pawl_once_begin(&once)) ? *(char *)mark : '?');
}

static void await_close(void *mark)
{
    note(WAIT(pawl_channel_receive_or_closed(&closing, NULL)) ? *(char *)mark : '?');
}

static void close_channel(void)
{
    pawl_channel_close(&closing);
}

static void gather(void (*wait)(void *mark))
{
    static char marks[COUNT] = {'b', 'a', 'c'};
    static const unsigned priorities[COUNT] = {2, 3, 2};
    for (size_t i = 0; i < COUNT; i++) {
        pawl_thread_start(&threads[i], wait, &marks[i], priorities[i]);
    }
    PAWL_BLOCK(pawl_sleep(pawl_ms(2)));
    PAWL_ASSERT(noted(""));
}

static void (*release)(void);

static void release_in_handler(void)
{
    release();
}

static void release_all_at_once(void (*wait)(void *mark), void (*action)(void))
{
    release = action;
    gather(wait);
    release();
    pawl_run();
    PAWL_ASSERT(noted("abc"));
    if (action != close_channel) {
        gather(wait);
        pawl_irq_pend(0);
        pawl_run();
        PAWL_ASSERT(noted("abc"));
    }
}

int main(void)
{
    start_line(0, release_in_handler, 1);
    /* Above the crowd, all are woken before any runs. Below it, each runs as it is woken. */
    for (unsigned round = 0; round < 4; round++) {
        limit_ms = round & 1 ? 1000 : 0;
        pawl_thread_set_priority(round & 2 ? PAWL_PRIORITY_MAX : 0);
        release_all_at_once(acquire, release_permits);
        release_all_at_once(take_flag, set_flags);
        release_all_at_once(observe, set_watch);

        PAWL_BLOCK(pawl_rwlock_write(&table, &writing));
        gather(read_table);
        pawl_rwlock_unlock(&table, &writing);
        pawl_run();
        PAWL_ASSERT(noted("abc"));

        once = (pawl_once){0};
        PAWL_BLOCK(pawl_once_begin(&once));
        gather(await_once);
        pawl_once_finish(&once);
        pawl_run();
        PAWL_ASSERT(noted("abc"));

        memset(&closing, 0, sizeof closing);
        release_all_at_once(await_close, close_channel);
    }
    return 0;
}
