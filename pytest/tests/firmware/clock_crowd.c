/* Many timers on one counter. Half share a deadline, and are cancelled from the last to
   the first. */
#include <pawl/pawl.h>

#include <stdio.h>

#ifndef TASKS
#define TASKS 8
#endif

#ifdef BARE /* A driver as quick as a chip's. Its count moves only when a task says so. */

static volatile uint32_t count, compare;

static uint32_t read_count(pawl_counter *counter __attribute__((unused)))
{
    return count;
}

static void set_compare(pawl_counter *counter __attribute__((unused)), uint32_t next)
{
    compare = next;
}

static void pend(pawl_counter *counter __attribute__((unused)))
{
    pawl_irq_pend(0);
}

static pawl_counter counter = {
    .driver = &(const pawl_counter_driver){read_count, set_compare, pend, NULL},
    .hertz = 32768,
    .bits = 24};

static void serve(void)
{
    pawl_counter_interrupt(&counter);
}

PAWL_TASK(hardware, {})
{
    while (compare < 32768) {
        count = compare;
        pend(&counter);
        PAWL_AWAIT(pawl_yield());
    }
}
PAWL_END

static pawl_clock attach(void)
{
    pawl_irq_attach(0, serve, 5);
    pawl_irq_enable(0);
    pawl_spawn(hardware, 0);
    return pawl_counter_attach(&counter);
}

#else

PAWL_SOFT_COUNTER(counter, .bits = 24, .hertz = 32768);

#define attach() pawl_soft_counter_attach(counter, 0, 5)

#endif

static pawl_clock rtc, micros, seconds;
static unsigned finished;

PAWL_TASK_POOL(sleeper, TASKS, {
    PAWL_BRANCHES(2) race;
    unsigned number;
})
{
    PAWL_AWAIT(pawl_select(&self->race, pawl_clock_sleep(&micros, 500000 - self->number * 1000),
                           pawl_clock_sleep_until((pawl_tick){&seconds, 1})));
    PAWL_ASSERT(pawl_winner(&self->race) == 0);
    if (++finished == TASKS) {
        puts("done");
    }
}
PAWL_END

int main(void)
{
    rtc = attach();
    micros = pawl_clock_at_rate(&rtc, 1000000);
    seconds = pawl_clock_at_rate(&micros, 1);
    pawl_clock_acquire(&micros);
    for (unsigned i = 0; i < TASKS; i++) {
        pawl_spawn(sleeper, 1, .number = i);
    }
    pawl_run();
}
