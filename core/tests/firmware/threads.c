/* Which thread runs: priorities, preemption, yield, join, restart and round robin. */
#include "support.h"

static PAWL_THREAD(1024) first, second, third;
static PAWL_SIGNAL(char) letter;

static char mark_of(const void *argument)
{
    return (char)(uintptr_t)argument;
}

#define MARK(letter) ((void *)(uintptr_t)(letter))

static void note_once(void *mark)
{
    note(mark_of(mark));
}

static void most_urgent_first(void)
{
    pawl_thread_start(&first, note_once, MARK('a'), 0);
    pawl_thread_start(&second, note_once, MARK('b'), 31);
    pawl_thread_start(&third, note_once, MARK('c'), 0);
    PAWL_ASSERT(noted(""));
    pawl_run();
    PAWL_ASSERT(noted("bac"));
}

static void note_and_yield(void *mark)
{
    for (int i = 0; i < 3; i++) {
        note(mark_of(mark));
        pawl_thread_yield();
    }
}

static void equals_take_turns(void)
{
    pawl_thread_start(&first, note_and_yield, MARK('a'), 2);
    pawl_thread_start(&second, note_and_yield, MARK('b'), 2);
    pawl_thread_start(&third, note_and_yield, MARK('c'), 1);
    pawl_run();
    PAWL_ASSERT(noted("abababccc"));
}

static void note_two_letters(void *unused PAWL_UNUSED)
{
    for (int i = 0; i < 2; i++) {
        char received;
        PAWL_BLOCK(pawl_signal_wait(&letter, &received));
        note(received);
    }
}

static void send_from_handler(void)
{
    pawl_signal_set(&letter, 'y');
    note('h');
}

static void send_letters(void *unused PAWL_UNUSED)
{
    pawl_signal_set(&letter, 'x');
    note('1');
    pawl_irq_pend(0);
    note('2');
}

static void a_wake_preempts_and_keeps_the_place(void)
{
    start_line(0, send_from_handler, 1);
    pawl_thread_start(&first, send_letters, NULL, 1);
    pawl_thread_start(&second, note_two_letters, NULL, 2);
    pawl_thread_start(&third, note_once, MARK('c'), 1);
    pawl_run();
    PAWL_ASSERT(noted("x1hy2c"));
}

static void nap(void *mark)
{
    const pawl_instant deadline = in_ms(5);
    PAWL_BLOCK(pawl_sleep_until(deadline));
    PAWL_ASSERT(on_time(deadline));
    note(mark_of(mark));
}

static void work_long(void *mark)
{
    pawl_work(pawl_ms(20));
    note(mark_of(mark));
}

static void join_and_restart(void *unused PAWL_UNUSED)
{
    PAWL_BLOCK(pawl_thread_join(&first));
    note('j');
    pawl_thread_start(&first, nap, MARK('m'), 4);
}

static void a_timer_preempts_and_a_joiner_restarts(void)
{
    pawl_thread_start(&first, nap, MARK('n'), 2);
    pawl_thread_start(&second, work_long, MARK('w'), 1);
    pawl_thread_start(&third, join_and_restart, NULL, 3);
    PAWL_BLOCK(pawl_thread_join(&second));
    PAWL_BLOCK(pawl_thread_join(&second));
    PAWL_ASSERT(noted("njmw"));
}

static void main_may_step_down(void)
{
    pawl_thread_start(&first, note_once, MARK('a'), 2);
    pawl_thread_start(&second, note_once, MARK('b'), 1);
    pawl_thread_set_priority(1);
    PAWL_ASSERT(noted("a"));
    pawl_thread_start(&first, note_once, MARK('c'), 2);
    PAWL_ASSERT(noted("c"));
    pawl_thread_yield();
    PAWL_ASSERT(noted("b"));
    pawl_thread_set_priority(PAWL_PRIORITY_MAX);
}

static void work_in_steps(void *mark)
{
    for (int i = 0; i < 3; i++) {
        note(mark_of(mark));
        pawl_work(pawl_ms(12));
    }
}

static void pester(void *unused PAWL_UNUSED)
{
    for (int i = 0; i < 20; i++) {
        PAWL_BLOCK(pawl_sleep(pawl_ms(3)));
    }
}

static void share_the_processor(const char *expected)
{
    pawl_thread_start(&first, work_in_steps, MARK('a'), 1);
    pawl_thread_start(&second, work_in_steps, MARK('b'), 1);
    pawl_thread_start(&third, pester, NULL, 2);
    pawl_run();
    PAWL_ASSERT(noted(expected));
}

static volatile bool is_released;

static void spin_until_released(void *mark)
{
    while (!is_released) {
    }
    note(mark_of(mark));
}

static void release(void *mark)
{
    note(mark_of(mark));
    is_released = true;
}

static void round_robin_ends_a_spin(void)
{
    const pawl_instant slice_end = in_ms(10);
    pawl_thread_start(&first, spin_until_released, MARK('s'), 1);
    pawl_thread_start(&second, release, MARK('r'), 1);
    pawl_run();
    PAWL_ASSERT(noted("rs") && on_time(slice_end));
}

int main(void)
{
    most_urgent_first();
    equals_take_turns();
    a_wake_preempts_and_keeps_the_place();
    a_timer_preempts_and_a_joiner_restarts();
    main_may_step_down();
    share_the_processor("aaabbb");
    pawl_threads_round_robin(pawl_ms(10));
    share_the_processor("ababab");
    round_robin_ends_a_spin();
    pawl_threads_round_robin(pawl_us(0));
    share_the_processor("aaabbb");
    return 0;
}
