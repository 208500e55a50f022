/* Many timers on one counter. Half share a deadline, and are cancelled from the last to the first.
 */
#include <pawl/pawl.h>

#include <stdio.h>

#ifndef TASKS
#define TASKS 8
#endif

PAWL_SOFT_COUNTER(counter, .bits = 24, .hertz = 1000000);

static pawl_clock micros, seconds;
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
    micros = pawl_soft_counter_attach(counter, 0, 5);
    seconds = pawl_clock_at_rate(&micros, 1);
    pawl_clock_acquire(&micros);
    for (unsigned i = 0; i < TASKS; i++) {
        pawl_spawn(sleeper, 1, .number = i);
    }
    pawl_run();
}
