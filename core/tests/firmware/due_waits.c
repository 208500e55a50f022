/* A timed wait that is already due is ready when a select starts; and what counts as a timeout. */
#include "support.h"

PAWL_SOFT_COUNTER(crystal, .bits = 16, .hertz = 32768);

static PAWL_CHANNEL(int, 1) busy, idle;
static PAWL_THREAD(2048) thread;
static pawl_clock rtc, millis;
static pawl_handle handle;

#define BUSY pawl_channel_receive(&busy, NULL)
#define IDLE pawl_channel_receive(&idle, NULL)

/* The wait beats a ready one that is written later, and no ready one that is written earlier. */
#define EXPECT_READY(wait)                                                                         \
    PAWL_AWAIT(pawl_select(&self->race, IDLE, wait, BUSY));                                        \
    PAWL_ASSERT(pawl_winner(&self->race) == 1 && !pawl_finished(&self->race, 2));                  \
    PAWL_AWAIT(pawl_select(&self->race, BUSY, wait));                                              \
    PAWL_ASSERT(pawl_winner(&self->race) == 0 && pawl_channel_try_send(&busy, 1))

#define EXPECT_UNREADY(wait)                                                                       \
    PAWL_AWAIT(pawl_select(&self->race, wait, BUSY));                                              \
    PAWL_ASSERT(pawl_winner(&self->race) == 1 && pawl_channel_try_send(&busy, 1))

PAWL_ASYNC(readiness, {
    PAWL_BRANCHES(3) race;
    pawl_ticker ticker;
    pawl_clock_ticker on_counter, on_system;
    pawl_instant start;
    pawl_tick tick;
})
{
    self->start = pawl_now();
    self->tick = pawl_clock_now(&rtc);
    self->ticker = pawl_ticker_every(pawl_ms(50));
    self->on_counter = pawl_clock_ticker_with(&rtc, 1638, PAWL_CATCH_UP);
    self->on_system = pawl_clock_ticker_with(&millis, 50, PAWL_CATCH_UP);
    EXPECT_UNREADY(pawl_ticker_next(&self->ticker));
    EXPECT_UNREADY(pawl_clock_ticker_next(&self->on_counter));

    PAWL_AWAIT(pawl_sleep_until(pawl_after(self->start, pawl_ms(55))));
    EXPECT_READY(pawl_ticker_next(&self->ticker));
    EXPECT_READY(pawl_clock_ticker_next(&self->on_counter));
    EXPECT_READY(pawl_clock_ticker_next(&self->on_system));
    EXPECT_READY(pawl_sleep(pawl_ms(0)));
    EXPECT_READY(pawl_sleep_until(self->start));
    EXPECT_READY(pawl_clock_sleep(&rtc, 0));
    EXPECT_READY(pawl_clock_sleep_until(self->tick));

    /* Each tick was given once. */
    EXPECT_UNREADY(pawl_ticker_next(&self->ticker));
    EXPECT_UNREADY(pawl_clock_ticker_next(&self->on_counter));
}
PAWL_END

PAWL_ASYNC(nesting, { PAWL_BRANCHES(3) race, inner; })
{
    EXPECT_UNREADY(pawl_within(&self->inner, pawl_ms(50), IDLE));
    EXPECT_UNREADY(pawl_all(&self->inner, pawl_sleep(pawl_ms(0)), IDLE));
    EXPECT_READY(pawl_within(&self->inner, pawl_ms(0), IDLE));
    EXPECT_READY(pawl_all(&self->inner, pawl_sleep(pawl_ms(0)), pawl_clock_sleep(&rtc, 0)));
}
PAWL_END

#define EXPECT_WINNER(index, timed_out, wait)                                                      \
    PAWL_AWAIT(wait);                                                                              \
    PAWL_ASSERT(pawl_winner(&self->race) == (index) && pawl_timed_out(&self->race) == (timed_out))

#define SOON pawl_sleep(pawl_ms(1))
#define LATE pawl_sleep(pawl_ms(100))

PAWL_ASYNC(timeouts, {
    PAWL_BRANCHES(3) race;
    pawl_ticker ticker;
})
{
    PAWL_ASSERT(!pawl_timed_out(&self->race));
    self->ticker = pawl_ticker_every(pawl_ms(1));
    EXPECT_WINNER(2, true, pawl_select(&self->race, IDLE, IDLE, SOON));
    EXPECT_WINNER(0, true, pawl_select(&self->race, SOON, IDLE));
    EXPECT_WINNER(1, true, pawl_select(&self->race, IDLE, pawl_ticker_next(&self->ticker)));
    EXPECT_WINNER(1, true, pawl_within(&self->race, pawl_ms(1), LATE));
    EXPECT_WINNER(0, false, pawl_within(&self->race, pawl_ms(100), SOON));
    EXPECT_WINNER(0, false, pawl_within(&self->race, pawl_ms(0), pawl_sleep(pawl_ms(0))));
    EXPECT_WINNER(0, false, pawl_select(&self->race, pawl_ticker_next(&self->ticker), LATE));
    EXPECT_WINNER(1, false, pawl_select(&self->race, IDLE, pawl_yield()));
    EXPECT_WINNER(1, false, pawl_select(&self->race, IDLE, BUSY, LATE));
    PAWL_ASSERT(pawl_channel_try_send(&busy, 1));
    EXPECT_WINNER(1, false, pawl_select(&self->race, LATE, BUSY));
    PAWL_ASSERT(pawl_channel_try_send(&busy, 1));
    PAWL_AWAIT(pawl_all(&self->race, SOON, SOON));
    PAWL_ASSERT(!pawl_timed_out(&self->race));
}
PAWL_END

PAWL_TASK(in_a_task, {
    readiness_frame readiness;
    nesting_frame nesting;
    timeouts_frame timeouts;
})
{
    PAWL_AWAIT(pawl_call(readiness, &self->readiness));
    PAWL_AWAIT(pawl_call(nesting, &self->nesting));
    PAWL_AWAIT(pawl_call(timeouts, &self->timeouts));
}
PAWL_END

static void in_a_thread(void *unused PAWL_UNUSED)
{
    static readiness_frame first;
    static nesting_frame second;
    static timeouts_frame third;
    PAWL_BLOCK(pawl_call(readiness, &first));
    PAWL_BLOCK(pawl_call(nesting, &second));
    PAWL_BLOCK(pawl_call(timeouts, &third));
}

/* A task that is always late still lets its equals run, takes nothing, and can be aborted. */
PAWL_TASK(late, { PAWL_BRANCHES(3) race; })
{
    for (;;) {
        note('l');
        PAWL_AWAIT(pawl_select(&self->race, IDLE, pawl_sleep(pawl_ms(0)), BUSY));
        PAWL_ASSERT(pawl_winner(&self->race) == 1);
    }
}
PAWL_END

PAWL_TASK(equal, {})
{
    note('e');
    PAWL_ASSERT(pawl_channel_try_send(&idle, 1) && pawl_channel_try_receive(&idle, NULL));
    pawl_abort(&handle);
}
PAWL_END

int main(void)
{
    rtc = pawl_soft_counter_attach(crystal, 0, 5);
    millis = pawl_clock_at_rate(&pawl_system_clock, 1000);
    PAWL_ASSERT(pawl_channel_try_send(&busy, 1));

    pawl_spawn_into(&handle, late, 1);
    pawl_spawn(equal, 1);
    pawl_run();
    PAWL_ASSERT(journal.length <= 3 && journal.marks[1] == 'e');

    pawl_clock_acquire(&rtc);
    pawl_spawn(in_a_task, 1);
    pawl_run();
    pawl_thread_start(&thread, in_a_thread, NULL, 1);
    pawl_run();
    return 0;
}
