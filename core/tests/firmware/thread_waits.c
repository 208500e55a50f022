/* Threads block on any wait, and share objects and priorities with tasks. */
#include "support.h"

static PAWL_THREAD(2048) low, middle, high;
static PAWL_CHANNEL(uint32_t, 1) numbers;
static PAWL_SIGNAL(char) letter;
static pawl_mutex lock, inner;

PAWL_THREAD_EXECUTOR(hosted);
PAWL_INTERRUPT_EXECUTOR(urgent);

PAWL_TASK(producer, { uint32_t next; })
{
    for (self->next = 1; self->next <= 4; self->next++) {
        PAWL_AWAIT(pawl_channel_send(&numbers, self->next));
    }
}
PAWL_END

static uint32_t sum_deep_down(unsigned depth)
{
    uint32_t number;
    PAWL_BLOCK(pawl_channel_receive(&numbers, &number));
    return depth > 1 ? number + sum_deep_down(depth - 1) : number;
}

static void consume(void *sum)
{
    *(uint32_t *)sum = sum_deep_down(4);
}

static void a_task_feeds_a_thread(void)
{
    uint32_t sum = 0;
    pawl_spawn(producer, 1);
    pawl_thread_start(&low, consume, &sum, 2);
    pawl_run();
    PAWL_ASSERT(sum == 10 && pawl_thread_stack_used(&low) > 0);
}

PAWL_ASYNC(nap_locked, { uint32_t naps; })
{
    PAWL_AWAIT(pawl_mutex_lock(&inner));
    for (self->naps = 0; self->naps < 3; self->naps++) {
        PAWL_AWAIT(pawl_sleep(pawl_ms(4)));
    }
    pawl_mutex_unlock(&inner);
}
PAWL_END

static void wait_in_many_ways(void *unused PAWL_UNUSED)
{
    PAWL_BRANCHES(2) race;
    nap_locked_frame frame;
    char received = 0;

    const pawl_instant deadline = in_ms(3);
    PAWL_BLOCK(pawl_before(&race, deadline, pawl_signal_wait(&letter, &received)));
    PAWL_ASSERT(pawl_timed_out(&race) && on_time(deadline));
    PAWL_BLOCK(pawl_within(&race, pawl_hours(1), pawl_signal_wait(&letter, &received)));
    PAWL_ASSERT(!pawl_timed_out(&race) && received == 'x');

    PAWL_BLOCK(pawl_call(nap_locked, &frame));
    PAWL_ASSERT(frame.fields.naps == 3);
    PAWL_BLOCK(pawl_within(&race, pawl_ms(6), pawl_call(nap_locked, &frame)));
    PAWL_ASSERT(pawl_timed_out(&race) && frame.fields.naps == 1 && !inner.holder);
    PAWL_BLOCK(pawl_yield());
    note('w');
}

static void selects_and_calls(void)
{
    pawl_thread_start(&low, wait_in_many_ways, NULL, 2);
    PAWL_BLOCK(pawl_sleep(pawl_ms(5)));
    pawl_signal_set(&letter, 'x');
    pawl_run();
    PAWL_ASSERT(noted("w"));
}

/* The classic inversion: low holds the lock for 10 ms, and middle would run for 20. */

static void hold_and_work(void *tries)
{
    if (tries) {
        PAWL_ASSERT(pawl_mutex_try_lock(&lock));
    } else {
        PAWL_BLOCK(pawl_mutex_lock(&lock));
    }
    pawl_work(pawl_ms(10));
    note('l');
    pawl_mutex_unlock(&lock);
    note('L');
}

PAWL_TASK(holding_task, {})
{
    PAWL_AWAIT(pawl_mutex_lock(&lock));
    pawl_work(pawl_ms(10));
    note('l');
    pawl_mutex_unlock(&lock);
    note('L');
}
PAWL_END

PAWL_ASYNC(hold_async, {})
{
    PAWL_AWAIT(pawl_mutex_lock(&lock));
    pawl_work(pawl_ms(10));
    note('l');
    pawl_mutex_unlock(&lock);
    note('L');
}
PAWL_END

static void hold_in_a_branch(void *unused PAWL_UNUSED)
{
    PAWL_BRANCHES(2) race;
    hold_async_frame frame;
    PAWL_BLOCK(pawl_within(&race, pawl_hours(1), pawl_call(hold_async, &frame)));
}

static void hog(void *unused PAWL_UNUSED)
{
    PAWL_BLOCK(pawl_sleep(pawl_ms(2)));
    pawl_work(pawl_ms(20));
    note('m');
}

static void want_lock(void *unused PAWL_UNUSED)
{
    PAWL_BLOCK(pawl_sleep(pawl_ms(4)));
    PAWL_BLOCK(pawl_mutex_lock(&lock));
    note('h');
    pawl_mutex_unlock(&lock);
}

PAWL_TASK(wanting_task, {})
{
    PAWL_AWAIT(pawl_sleep(pawl_ms(4)));
    PAWL_AWAIT(pawl_mutex_lock(&lock));
    note('h');
    pawl_mutex_unlock(&lock);
}
PAWL_END

static void expect_no_inversion(void)
{
    pawl_thread_start(&middle, hog, NULL, 2);
    pawl_run();
    PAWL_ASSERT(noted("lhmL"));
}

static void inheritance(void)
{
    pawl_thread_start(&low, hold_and_work, NULL, 1);
    pawl_thread_start(&high, want_lock, NULL, 3);
    expect_no_inversion();

    pawl_thread_start(&low, hold_and_work, &lock, 1);
    pawl_spawn(wanting_task, 3);
    expect_no_inversion();

    pawl_spawn(holding_task, 1);
    pawl_thread_start(&high, want_lock, NULL, 3);
    expect_no_inversion();

    pawl_thread_start(&low, hold_in_a_branch, NULL, 1);
    pawl_thread_start(&high, want_lock, NULL, 3);
    expect_no_inversion();

    pawl_executor_start(urgent, 0, 2);
    pawl_thread_start(&low, hold_and_work, NULL, 1);
    pawl_spawn_on(urgent, wanting_task, 0);
    expect_no_inversion();
}

static void give_up_on_lock(void *unused PAWL_UNUSED)
{
    PAWL_BRANCHES(2) race;
    PAWL_BLOCK(pawl_sleep(pawl_ms(4)));
    PAWL_BLOCK(pawl_within(&race, pawl_ms(2), pawl_mutex_lock(&lock)));
    note(pawl_timed_out(&race) ? 't' : '?');
}

static void a_timeout_takes_the_loan_back(void)
{
    pawl_thread_start(&low, hold_and_work, NULL, 1);
    pawl_thread_start(&middle, hog, NULL, 2);
    pawl_thread_start(&high, give_up_on_lock, NULL, 3);
    pawl_run();
    PAWL_ASSERT(noted("tmlL"));
}

PAWL_TASK_POOL(worker, 3, {
    char mark;
    uint32_t after_ms, work_ms;
})
{
    PAWL_AWAIT(pawl_sleep(pawl_ms(self->after_ms)));
    pawl_work(pawl_ms(self->work_ms));
    note(self->mark);
}
PAWL_END

static void serve(void *unused PAWL_UNUSED)
{
    pawl_thread_serve(hosted);
}

static void an_executor_runs_in_a_thread(void)
{
    pawl_spawn_on(hosted, worker, 5, .mark = 'u', .after_ms = 3);
    pawl_thread_start(&high, serve, NULL, 5);
    pawl_spawn(worker, 1, .mark = 'a', .work_ms = 10);
    pawl_run();
    PAWL_ASSERT(noted("ua"));

    /* An urgent task waits for its fellow, which then has its priority. */
    pawl_spawn_on(hosted, worker, 1, .mark = 'f', .work_ms = 10);
    pawl_spawn_on(hosted, worker, 5, .mark = 'u', .after_ms = 4);
    pawl_thread_start(&middle, hog, NULL, 2);
    pawl_run();
    PAWL_ASSERT(noted("fum"));
}

int main(void)
{
    a_task_feeds_a_thread();
    selects_and_calls();
    inheritance();
    a_timeout_takes_the_loan_back();
    an_executor_runs_in_a_thread();
    return 0;
}
