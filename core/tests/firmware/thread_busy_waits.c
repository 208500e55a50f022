/* Loops that wait, in and between threads, end when they should; one that computes is no wait. */
#include "blocking.h"

static PAWL_THREAD(1024) first, second, third;
static volatile bool is_released;
static volatile unsigned turn;
static pawl_instant release_time;

static void release_later(void *unused PAWL_UNUSED)
{
    PAWL_BLOCK(pawl_sleep_until(release_time));
    is_released = true;
}

static void spin(void *unused PAWL_UNUSED)
{
    while (!is_released) {
    }
}

static void spin_and_yield(void *unused PAWL_UNUSED)
{
    while (!is_released) {
        pawl_thread_yield();
    }
}

static void spin_and_block(void *unused PAWL_UNUSED)
{
    while (!is_released) {
        PAWL_BLOCK(pawl_yield());
    }
}

static void spin_and_count(void *unused PAWL_UNUSED)
{
    for (volatile unsigned turns = 0; !is_released; turns++) {
    }
}

static void poll_clock(void *unused PAWL_UNUSED)
{
    while (!pawl_reached(release_time)) {
    }
}

static void poll_clock_and_yield(void *unused PAWL_UNUSED)
{
    while (!pawl_reached(release_time)) {
        pawl_thread_yield();
    }
}

static void expect_on_time(void (*one)(void *unused), void (*other)(void *unused))
{
    is_released = false;
    release_time = in_ms(6);
    pawl_thread_start(&first, one, NULL, 1);
    pawl_thread_start(&second, other, NULL, 1);
    pawl_thread_start(&third, release_later, NULL, 2);
    pawl_run();
    PAWL_ASSERT(on_time(release_time));
}

/* Its own state repeats at each yield, and only the other's stack shows the progress. */
static void count_and_yield(void *unused PAWL_UNUSED)
{
    for (int i = 0; i < 2000; i++) {
        pawl_thread_yield();
    }
    is_released = true;
}

static void take_turns(void *parity)
{
    for (int i = 0; i < 3; i++) {
        while (turn % 2 != (parity != NULL)) {
        }
        turn++;
    }
}

int main(void)
{
    expect_on_time(spin, spin_and_count);
    expect_on_time(spin_and_count, spin);
    expect_on_time(spin_and_yield, spin_and_yield);
    expect_on_time(spin_and_block, spin_and_yield);
    expect_on_time(poll_clock, poll_clock);
    expect_on_time(poll_clock_and_yield, spin_and_yield);

    is_released = false;
    pawl_thread_start(&first, spin_and_yield, NULL, 1);
    pawl_thread_start(&second, count_and_yield, NULL, 1);
    pawl_run();

    pawl_threads_round_robin(pawl_ms(2));
    expect_on_time(spin, poll_clock);
    pawl_thread_start(&first, take_turns, NULL, 1);
    pawl_thread_start(&second, take_turns, &second, 1);
    pawl_run();
    PAWL_ASSERT(turn == 6);
    return 0;
}
