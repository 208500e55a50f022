/* A signal keeps the newest value, or hands each value to the first waiter. */
#include "support.h"

typedef struct {
    uint64_t stamp;
    uint8_t bytes[21];
} reading;

static PAWL_SIGNAL(int) letters;
static PAWL_SIGNAL(reading) readings;

PAWL_TASK_POOL(waiter, 4, {
    char mark;
    unsigned delay_ms;
    int letter;
})
{
    PAWL_AWAIT(pawl_sleep(pawl_ms(self->delay_ms)));
    PAWL_AWAIT(pawl_signal_wait(&letters, &self->letter));
    note(self->mark);
    note(self->letter);
}
PAWL_END

static void set_letters(void)
{
    for (int letter = 'a'; letter <= 'e'; letter++) {
        pawl_signal_set(&letters, letter);
    }
}

PAWL_TASK(trigger, {})
{
    PAWL_AWAIT(pawl_sleep(pawl_ms(10)));
    pawl_irq_pend(0);
}
PAWL_END

static void the_newest_value_is_taken_once(void)
{
    int letter = 0;
    PAWL_ASSERT(!pawl_signal_try_take(&letters, &letter) && letter == 0);
    set_letters();
    pawl_spawn(waiter, 1, .mark = '1');
    pawl_run();
    PAWL_ASSERT(noted("1e") && !pawl_signal_try_take(&letters, NULL));
}

static void waiters_are_served_by_priority_then_arrival(void)
{
    start_line(0, set_letters, 1);
    pawl_spawn(waiter, 1, .mark = '4', .delay_ms = 4);
    pawl_spawn(waiter, 1, .mark = '3', .delay_ms = 2);
    pawl_spawn(waiter, 2, .mark = '2', .delay_ms = 6);
    pawl_spawn(waiter, 3, .mark = '1', .delay_ms = 8);
    pawl_spawn(trigger, 9);
    pawl_run();
    PAWL_ASSERT(noted("1a2b3c4d"));

    int spare = 0;
    PAWL_ASSERT(pawl_signal_try_take(&letters, &spare) && spare == 'e');
}

static void a_large_value_is_copied_whole(void)
{
    const reading sent = {.stamp = UINT64_MAX - 1, .bytes = {[0] = 1, [20] = 2}};
    reading taken = {0};
    pawl_signal_set(&readings, sent);
    PAWL_ASSERT(pawl_signal_try_take(&readings, &taken));
    PAWL_ASSERT(taken.stamp == sent.stamp && !memcmp(taken.bytes, sent.bytes, sizeof sent.bytes));
}

int main(void)
{
    the_newest_value_is_taken_once();
    waiters_are_served_by_priority_then_arrival();
    a_large_value_is_copied_whole();
}
