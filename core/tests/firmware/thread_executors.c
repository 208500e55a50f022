/* An executor in a thread has all that the main one has: callbacks, handles, aborts, deadlines. */
#include "blocking.h"

PAWL_THREAD_EXECUTOR(hosted);

static PAWL_THREAD(2048) host, hog;
static pawl_mutex lock;
static pawl_handle handle = {.executor = &hosted};

static void serve(void *unused PAWL_UNUSED)
{
    pawl_thread_serve(hosted);
}

static void work_long(void *unused PAWL_UNUSED)
{
    pawl_work(pawl_ms(20));
    note('w');
}

PAWL_TASK_POOL(hurried, 3, {
    char mark;
    pawl_instant start;
    uint32_t due_ms;
    pawl_deadline deadline;
})
{
    pawl_set_deadline(&self->deadline, in_ms(self->due_ms));
    PAWL_AWAIT(pawl_sleep_until(self->start));
    note(self->mark);
}
PAWL_END

PAWL_TASK(early, {})
{
    note('e');
}
PAWL_END

static void a_task_may_come_before_any_thread(void)
{
    pawl_spawn_on(hosted, early, 1);
    pawl_thread_start(&host, serve, NULL, 1);
    pawl_run();
    PAWL_ASSERT(noted("e"));
}

static void tick(pawl_callback *callback)
{
    static int ticks;
    note('t');
    if (++ticks == 3) {
        pawl_callback_stop(callback);
    }
}

static void a_callback_preempts(void)
{
    static pawl_callback timer = {.function = tick, .executor = &hosted, .priority = 5};
    pawl_callback_every(&timer, pawl_ms(3));
    pawl_thread_start(&hog, work_long, NULL, 2);
    pawl_run();
    PAWL_ASSERT(noted("tttw"));
}

static void clean_up(void *unused PAWL_UNUSED)
{
    note('c');
}

PAWL_TASK(stuck, { pawl_cleanup cleanup; })
{
    pawl_defer(&self->cleanup, clean_up, NULL);
    PAWL_AWAIT(pawl_mutex_lock(&lock));
    PAWL_AWAIT(pawl_sleep(pawl_hours(1)));
    pawl_mutex_unlock(&lock);
}
PAWL_END

static void abort_it(void)
{
    pawl_abort(&handle);
}

/* The task gets past the hog by what main lends it, and only until the lock is free. */
static void an_abort_frees_a_lock(void)
{
    pawl_spawn_into(&handle, stuck, 1);
    PAWL_BLOCK(pawl_sleep(pawl_ms(2)));
    pawl_thread_start(&hog, work_long, NULL, 2);
    PAWL_BLOCK(pawl_sleep(pawl_ms(2)));
    start_line(0, abort_it, 1);
    pawl_irq_pend(0);
    PAWL_BLOCK(pawl_mutex_lock(&lock));
    note('l');
    pawl_mutex_unlock(&lock);
    PAWL_ASSERT(PAWL_BLOCK(pawl_join(&handle)) == PAWL_ABORTED);
    pawl_run();
    PAWL_ASSERT(noted("lwc"));
}

static void deadlines_order_its_tasks(void)
{
    const pawl_instant start = in_ms(5);
    pawl_spawn_on(hosted, hurried, 4, .mark = 'c', .start = start, .due_ms = 300);
    pawl_spawn_on(hosted, hurried, 4, .mark = 'a', .start = start, .due_ms = 100);
    pawl_spawn_on(hosted, hurried, 4, .mark = 'b', .start = start, .due_ms = 200);
    pawl_thread_start(&hog, work_long, NULL, 2);
    pawl_run();
    PAWL_ASSERT(noted("abcw"));
}

int main(void)
{
    a_task_may_come_before_any_thread();
    a_callback_preempts();
    an_abort_frees_a_lock();
    deadlines_order_its_tasks();
    return 0;
}
