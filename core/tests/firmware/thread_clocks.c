/* Threads sleep on a clock, and use one for a timeout, as tasks do. */
#include "support.h"

PAWL_SOFT_COUNTER(crystal, .bits = 16, .hertz = 32768, .count = 0xFFF0);

static pawl_clock rtc;
static PAWL_SIGNAL(bool) event;
static PAWL_THREAD(2048) urgent, busy;

static void sleep_and_listen(void *unused __attribute__((unused)))
{
    PAWL_BLOCK(pawl_clock_sleep(&rtc, 0));
    const pawl_instant end = in_ms(125);
    PAWL_BLOCK(pawl_clock_sleep(&rtc, 4096));
    PAWL_ASSERT(on_time(end));
    note('s');

    PAWL_BRANCHES(2) race;
    for (unsigned turn = 0; turn < 2; turn++) {
        PAWL_BLOCK(
            pawl_select(&race, pawl_signal_wait(&event, NULL), pawl_clock_sleep(&rtc, 4096)));
        note(pawl_timed_out(&race) ? 't' : 'e');
    }
}

static void work_and_signal(void *unused __attribute__((unused)))
{
    pawl_work(pawl_ms(300));
    note('w');
    pawl_signal_set(&event, true);
}

int main(void)
{
    rtc = pawl_soft_counter_attach(crystal, 0, 5);
    pawl_thread_start(&urgent, sleep_and_listen, NULL, 5);
    pawl_thread_start(&busy, work_and_signal, NULL, 1);
    pawl_run();
    PAWL_ASSERT(noted("stwe") && !crystal.counter.is_running);
}
