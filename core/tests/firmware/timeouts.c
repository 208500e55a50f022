/* A plain wait with a timeout, whose timer is sorted late: order, outcomes and every way to end. */
#include "support.h"

#include <pawl/detail/timers.h>

static PAWL_CHANNEL(int, 1) numbers;
static PAWL_SIGNAL(bool) never;
static PAWL_PIPE(8) bytes;
static pawl_handle handle;

#define NEVER pawl_signal_wait(&never, NULL)

/* An upper-case mark sleeps, and a lower-case one times out. */
PAWL_TASK_POOL(marker, 6, {
    PAWL_BRANCHES(2) limit;
    pawl_instant end;
    char mark;
})
{
    if (self->mark < 'a') {
        PAWL_AWAIT(pawl_sleep_until(self->end));
    } else {
        PAWL_AWAIT(pawl_before(&self->limit, self->end, NEVER));
        PAWL_ASSERT(pawl_timed_out(&self->limit));
    }
    PAWL_ASSERT(on_time(self->end));
    note(self->mark);
}
PAWL_END

static void expect_order(const char *marks)
{
    const pawl_instant end = in_ms(5);
    for (const char *mark = marks; *mark; mark++) {
        pawl_spawn(marker, 1, .end = end, .mark = *mark);
    }
    pawl_run();
    PAWL_ASSERT(noted(marks));
}

PAWL_TASK(brief, { PAWL_BRANCHES(2) race; })
{
    PAWL_AWAIT(
        pawl_select(&self->race, pawl_sleep(pawl_ms(4)), pawl_channel_receive(&numbers, NULL)));
    PAWL_ASSERT(pawl_winner(&self->race) == 1);
}
PAWL_END

PAWL_TASK(sender, {})
{
    PAWL_AWAIT(pawl_channel_send(&numbers, 1));
}
PAWL_END

/* The alarm rings for a sleep, and for a limit that is gone, while the others are unsorted. */
static void expect_each_on_time(void)
{
    pawl_spawn(marker, 4, .end = in_ms(12), .mark = 'd');
    pawl_spawn(marker, 4, .end = in_ms(8), .mark = 'b');
    pawl_spawn(brief, 4);
    pawl_spawn(marker, 4, .end = in_ms(10), .mark = 'c');
    pawl_spawn(marker, 3, .end = in_ms(2), .mark = 'A');
    pawl_spawn(sender, 2);
    pawl_run();
    PAWL_ASSERT(noted("Abcd"));
}

/* A sleep that outlasts the timeouts sorts them. */
PAWL_TASK(sorter, {})
{
    PAWL_AWAIT(pawl_sleep(pawl_ms(10)));
}
PAWL_END

/* It may sleep first, and then keep the executor past a timeout. */
PAWL_TASK(feeder, { unsigned sleep_ms, work_ms; })
{
    if (self->sleep_ms) {
        PAWL_AWAIT(pawl_sleep(pawl_ms(self->sleep_ms)));
    }
    PAWL_ASSERT(pawl_pipe_try_write(&bytes, "abc", 3) == 3);
    pawl_work(pawl_ms(self->work_ms));
}
PAWL_END

/* For an argument of a wait that is raced. */
static void *while_masked(void *argument)
{
    PAWL_ASSERT(pawl_port_masked());
    return argument;
}

#define READ pawl_pipe_read(&bytes, while_masked(self->buffer), sizeof self->buffer)
#define EXPECT_END(winner, outcome, wait)                                                          \
    PAWL_AWAIT(wait);                                                                              \
    PAWL_ASSERT(pawl_outcome() == (outcome) && pawl_outcome_of(&self->limit, 0) == (outcome));     \
    PAWL_ASSERT(pawl_winner(&self->limit) == (winner) && pawl_finished(&self->limit, winner));     \
    PAWL_ASSERT(pawl_timed_out(&self->limit) == (winner) && !pawl_finished(&self->limit, !(winner)))

PAWL_TASK(endings, {
    PAWL_BRANCHES(2) limit;
    char buffer[8];
})
{
    PAWL_ASSERT(pawl_pipe_try_write(&bytes, "ab", 2) == 2);
    EXPECT_END(0, 2, pawl_within(&self->limit, pawl_ms(0), READ));
    EXPECT_END(1, 0, pawl_within(&self->limit, pawl_ms(1), READ));
    pawl_spawn(feeder, 2);
    EXPECT_END(0, 3, pawl_within(&self->limit, pawl_ms(9), READ));
    EXPECT_END(0, 0, pawl_within(&self->limit, pawl_ms(9), pawl_yield()));
    pawl_spawn(feeder, 2, .sleep_ms = 1);
    pawl_spawn(sorter, 2);
    EXPECT_END(0, 3, pawl_within(&self->limit, pawl_ms(9), READ));
    EXPECT_END(0, 0, pawl_within(&self->limit, pawl_ms(9), pawl_sleep(pawl_ms(1))));
    pawl_spawn(feeder, 2, .work_ms = 4);
    EXPECT_END(0, 3, pawl_within(&self->limit, pawl_ms(2), READ));

    /* A limit that is due at the start shuts the wait out. */
    pawl_spawn(feeder, 2);
    EXPECT_END(1, 0, pawl_within(&self->limit, pawl_ms(0), READ));
    PAWL_ASSERT(pawl_pipe_try_read(&bytes, self->buffer, sizeof self->buffer) == 3);
}
PAWL_END

PAWL_TASK(victim, { PAWL_BRANCHES(2) limit; })
{
    PAWL_AWAIT(pawl_within(&self->limit, pawl_ms(3), pawl_channel_receive(&numbers, NULL)));
    note('!');
}
PAWL_END

/* An abort takes the timer along, whether or not that has been sorted. */
PAWL_TASK(killer, { unsigned sleep_ms; })
{
    for (; self->sleep_ms < 2; self->sleep_ms++) {
        pawl_spawn_into(&handle, victim, 2);
        if (self->sleep_ms) {
            pawl_spawn(sorter, 2);
        }
        PAWL_AWAIT(self->sleep_ms ? pawl_sleep(pawl_ms(self->sleep_ms)) : pawl_yield());
        pawl_abort(&handle);
        PAWL_AWAIT(pawl_join(&handle));
        PAWL_ASSERT(!pawl_timers_have_unsorted(&pawl_cpu.main_executor.timers));
        PAWL_AWAIT(pawl_sleep(pawl_ms(5)));
        PAWL_ASSERT(pawl_fate_of(&handle) == PAWL_ABORTED && noted(""));
    }
}
PAWL_END

/* The timer is ready, ahead of the abort, and still may not run. */
PAWL_TASK(late_killer, {})
{
    pawl_spawn_into(&handle, victim, 1);
    PAWL_AWAIT(pawl_sleep(pawl_ms(1)));
    pawl_work(pawl_ms(3));
    PAWL_AWAIT(pawl_yield());
    pawl_abort(&handle);
}
PAWL_END

static pawl_semaphore permits = {.permits = 1};

static void send_one(void *unused PAWL_UNUSED)
{
    PAWL_ASSERT(pawl_channel_try_send(&numbers, 1));
}

PAWL_ASYNC(send_when_cancelled, { pawl_cleanup farewell; })
{
    pawl_defer(&self->farewell, send_one, NULL);
    PAWL_AWAIT(NEVER);
}
PAWL_END

PAWL_TASK(modest, {})
{
    PAWL_AWAIT(pawl_semaphore_acquire(&permits, 1));
}
PAWL_END

/* Those that lose to a sleep or a yield take nothing, stay on no queue, and hold nobody back. */
PAWL_TASK(losers, {
    PAWL_BRANCHES(3) race;
    send_when_cancelled_frame sender;
})
{
    PAWL_AWAIT(pawl_select(&self->race, pawl_call(send_when_cancelled, &self->sender),
                           pawl_channel_receive(&numbers, NULL), pawl_sleep(pawl_ms(1))));
    PAWL_ASSERT(pawl_timed_out(&self->race) && pawl_channel_try_receive(&numbers, NULL));
    PAWL_AWAIT(pawl_select(&self->race, pawl_yield(), pawl_yield()));
    PAWL_AWAIT(pawl_select(&self->race, pawl_sleep(pawl_ms(1)), NEVER));
    PAWL_ASSERT(pawl_winner(&self->race) == 0);
    pawl_spawn(modest, 1);
    PAWL_AWAIT(
        pawl_select(&self->race, pawl_semaphore_acquire(&permits, 2), pawl_sleep(pawl_ms(1))));
}
PAWL_END

int main(void)
{
    expect_order("abcd");
    expect_order("aBcdEf");
    expect_each_on_time();
    pawl_spawn(endings, 1);
    pawl_run();
    pawl_spawn(killer, 1);
    pawl_run();
    pawl_spawn(late_killer, 2);
    pawl_run();
    PAWL_ASSERT(pawl_fate_of(&handle) == PAWL_ABORTED && noted(""));
    pawl_spawn(losers, 1);
    pawl_run();
}
