/* Waiting senders and receivers are served by priority, then by arrival, and nobody barges. */
#include "support.h"

static PAWL_CHANNEL(int, 1) letters;

PAWL_TASK_POOL(sender, 4, {
    int letter;
    unsigned delay_ms;
})
{
    PAWL_AWAIT(pawl_sleep(pawl_ms(self->delay_ms)));
    PAWL_AWAIT(pawl_channel_send(&letters, self->letter));
}
PAWL_END

PAWL_TASK(drainer, {})
{
    PAWL_AWAIT(pawl_sleep(pawl_ms(10)));
    int letter;
    PAWL_ASSERT(pawl_channel_try_receive(&letters, &letter) && letter == '-');
    PAWL_ASSERT(!pawl_channel_try_send(&letters, 'x')); /* The room went to a waiter. */
    while (pawl_channel_try_receive(&letters, &letter)) {
        note(letter);
    }
}
PAWL_END

PAWL_TASK_POOL(receiver, 4, {
    int due;
    unsigned delay_ms;
    int letter;
})
{
    PAWL_AWAIT(pawl_sleep(pawl_ms(self->delay_ms)));
    PAWL_AWAIT(pawl_channel_receive(&letters, &self->letter));
    PAWL_ASSERT(self->letter == self->due);
    note(self->letter);
}
PAWL_END

PAWL_TASK(filler, {})
{
    PAWL_AWAIT(pawl_sleep(pawl_ms(10)));
    for (int letter = 'a'; letter <= 'd'; letter++) {
        PAWL_ASSERT(pawl_channel_try_send(&letters, letter));
        PAWL_ASSERT(!pawl_channel_try_receive(&letters, NULL)); /* The value went to a waiter. */
    }
}
PAWL_END

int main(void)
{
    PAWL_ASSERT(pawl_channel_try_send(&letters, '-'));
    pawl_spawn(sender, 1, .letter = 'd', .delay_ms = 4);
    pawl_spawn(sender, 1, .letter = 'c', .delay_ms = 2);
    pawl_spawn(sender, 2, .letter = 'b', .delay_ms = 8);
    pawl_spawn(sender, 2, .letter = 'a', .delay_ms = 6);
    pawl_spawn(drainer, 9);
    pawl_run();
    PAWL_ASSERT(noted("abcd"));

    pawl_spawn(receiver, 1, .due = 'd', .delay_ms = 4);
    pawl_spawn(receiver, 1, .due = 'c', .delay_ms = 2);
    pawl_spawn(receiver, 2, .due = 'b', .delay_ms = 8);
    pawl_spawn(receiver, 2, .due = 'a', .delay_ms = 6);
    pawl_spawn(filler, 9);
    pawl_run();
    PAWL_ASSERT(noted("abcd"));
}
