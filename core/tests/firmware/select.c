/* Select, join and timeouts, over plain waits and async functions. */
#include "support.h"

static PAWL_CHANNEL(char, 1) left, right;
static PAWL_SIGNAL(char) bell;

static void fill_both(void)
{
    PAWL_ASSERT(pawl_channel_try_send(&right, 'r'));
    PAWL_ASSERT(pawl_channel_try_send(&left, 'l'));
}

static void mark(void *letter)
{
    note(*(const char *)letter);
}

PAWL_ASYNC(two_letters, {
    pawl_cleanup farewell;
    char first, second;
})
{
    pawl_defer(&self->farewell, mark, "c");
    PAWL_AWAIT(pawl_channel_receive(&left, &self->first));
    note(self->first);
    PAWL_AWAIT(pawl_channel_receive(&left, &self->second));
    note(self->second);
}
PAWL_END

PAWL_TASK_POOL(later, 2, {
    pawl_instant at;
    char letter; /* 0 to fill both channels from a handler. */
})
{
    PAWL_AWAIT(pawl_sleep_until(self->at));
    if (self->letter) {
        PAWL_AWAIT(pawl_channel_send(&left, self->letter));
    } else {
        pawl_irq_pend(0);
    }
}
PAWL_END

#define EITHER(self)                                                                               \
    pawl_select(&(self)->race, pawl_channel_receive(&left, &(self)->from_left),                    \
                pawl_channel_receive(&right, &(self)->from_right))

PAWL_TASK(plain_waits, {
    PAWL_BRANCHES(3) race;
    char from_left, from_right;
})
{
    /* Of those that are ready, the first written wins, and the rest are left alone. */
    fill_both();
    PAWL_AWAIT(EITHER(self));
    PAWL_ASSERT(pawl_winner(&self->race) == 0 && self->from_left == 'l' && !self->from_right);
    PAWL_AWAIT(EITHER(self));
    PAWL_ASSERT(pawl_winner(&self->race) == 1 && self->from_right == 'r');

    /* Two grants before the task runs: the second value stays in its channel. */
    self->from_left = 0;
    pawl_spawn(later, 0, .at = in_ms(1));
    PAWL_AWAIT(EITHER(self));
    PAWL_ASSERT(pawl_winner(&self->race) == 1 && !pawl_finished(&self->race, 0));
    PAWL_ASSERT(!self->from_left && pawl_channel_try_receive(&left, NULL));

    /* A loser that sends has sent nothing. */
    PAWL_ASSERT(pawl_channel_try_send(&left, '1'));
    PAWL_AWAIT(pawl_select(&self->race, pawl_channel_send(&left, '2'),
                           pawl_signal_wait(&bell, NULL), pawl_yield()));
    PAWL_ASSERT(pawl_winner(&self->race) == 2);
    PAWL_ASSERT(pawl_channel_try_receive(&left, &self->from_left) && self->from_left == '1');
    PAWL_ASSERT(!pawl_channel_try_receive(&left, NULL));
}
PAWL_END

PAWL_TASK(timeouts, {
    PAWL_BRANCHES(2) limit, inner;
    two_letters_frame letters;
    pawl_instant end;
    char letter;
})
{
    self->end = in_ms(3);
    PAWL_AWAIT(pawl_within(&self->limit, pawl_ms(3), pawl_channel_receive(&left, &self->letter)));
    PAWL_ASSERT(pawl_timed_out(&self->limit) && on_time(self->end));

    self->end = in_ms(2);
    pawl_spawn(later, 0, .at = in_ms(2), .letter = 'a');
    PAWL_AWAIT(pawl_before(&self->limit, in_ms(50), pawl_channel_receive(&left, &self->letter)));
    PAWL_ASSERT(!pawl_timed_out(&self->limit) && self->letter == 'a' && on_time(self->end));

    /* An async function is cancelled part-way, and cleans up before the task goes on. */
    pawl_spawn(later, 0, .at = in_ms(2), .letter = 'b');
    PAWL_AWAIT(pawl_within(&self->limit, pawl_ms(5), pawl_call(two_letters, &self->letters)));
    PAWL_ASSERT(pawl_timed_out(&self->limit) && noted("bc"));

    /* The time has run out, but the function has been granted its last value, and so finishes. */
    PAWL_ASSERT(pawl_channel_try_send(&left, 'd'));
    self->end = in_ms(2);
    pawl_spawn(later, 2, .at = self->end, .letter = 'e');
    PAWL_AWAIT(pawl_before(&self->limit, self->end, pawl_call(two_letters, &self->letters)));
    PAWL_ASSERT(!pawl_timed_out(&self->limit) && noted("dec"));

    /* The outer limit cancels the inner one. */
    self->end = in_ms(2);
    PAWL_AWAIT(
        pawl_within(&self->limit, pawl_ms(2),
                    pawl_within(&self->inner, pawl_ms(9), pawl_call(two_letters, &self->letters))));
    PAWL_ASSERT(pawl_timed_out(&self->limit) && on_time(self->end) && noted("c"));
}
PAWL_END

PAWL_TASK(joins, {
    PAWL_BRANCHES(3) both;
    two_letters_frame letters;
    pawl_instant end;
    char letter;
})
{
    self->end = in_ms(6);
    pawl_spawn(later, 0, .at = in_ms(2), .letter = 'x');
    pawl_spawn(later, 0, .at = in_ms(4), .letter = 'y');
    pawl_signal_set(&bell, '!');
    PAWL_AWAIT(pawl_all(&self->both, pawl_sleep_until(self->end),
                        pawl_signal_wait(&bell, &self->letter),
                        pawl_call(two_letters, &self->letters)));
    PAWL_ASSERT(on_time(self->end) && self->letter == '!' && noted("xyc"));
}
PAWL_END

PAWL_TASK(ticks, {
    PAWL_BRANCHES(2) race;
    pawl_ticker ticker;
    pawl_instant end;
})
{
    /* A tick that loses is neither dropped nor moved, even if it passes before the next wait. */
    self->end = in_ms(8);
    self->ticker = pawl_ticker_every(pawl_ms(4));
    PAWL_AWAIT(pawl_within(&self->race, pawl_ms(1), pawl_ticker_next(&self->ticker)));
    PAWL_ASSERT(pawl_timed_out(&self->race));
    PAWL_AWAIT(pawl_sleep(pawl_ms(4)));
    PAWL_AWAIT(pawl_within(&self->race, pawl_ms(1), pawl_ticker_next(&self->ticker)));
    PAWL_ASSERT(!pawl_timed_out(&self->race));
    PAWL_AWAIT(pawl_ticker_next(&self->ticker));
    PAWL_ASSERT(on_time(self->end));
}
PAWL_END

int main(void)
{
    start_line(0, fill_both, 1);
    pawl_spawn(plain_waits, 1);
    pawl_run();
    pawl_spawn(timeouts, 1);
    pawl_run();
    pawl_spawn(joins, 1);
    pawl_run();
    pawl_spawn(ticks, 1);
    pawl_run();
}
