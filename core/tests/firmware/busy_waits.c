/* A loop that polls the clock or a flag ends, as it does on a chip. */
#include "support.h"

static volatile bool flag;

static void set_flag(void)
{
    flag = true;
}

static void spin_on_clock(void)
{
    const pawl_instant deadline = in_ms(2);
    while (!pawl_reached(deadline)) {
    }
    PAWL_ASSERT(on_time(deadline));
}

static void spin_on_clock_and_count(void)
{
    const pawl_instant deadline = in_ms(2);
    volatile unsigned turns = 0;
    while (!pawl_reached(deadline)) {
        turns++;
    }
    PAWL_ASSERT(on_time(deadline) && turns > 0);
}

static void spin_on_flag(void)
{
    flag = false;
    pawl_test_irq(0, 1);
    while (!flag) {
    }
    note('f');
}

static void spin_on_flag_until_timeout(void)
{
    flag = false;
    const pawl_instant deadline = in_ms(2);
    while (!flag && !pawl_reached(deadline)) {
    }
    PAWL_ASSERT(!flag && on_time(deadline));
}

PAWL_TASK(setter, {})
{
    PAWL_AWAIT(pawl_sleep(pawl_ms(2)));
    flag = true;
}
PAWL_END

PAWL_TASK(poller, { pawl_instant deadline; })
{
    while (!flag) {
        PAWL_AWAIT(pawl_yield());
    }
    PAWL_ASSERT(on_time(self->deadline));
    spin_on_clock();
    note('p');
}
PAWL_END

int main(void)
{
    start_line(0, set_flag, 2);
    start_line(1, spin_on_flag, 1);
    spin_on_clock();
    spin_on_clock_and_count();
    spin_on_flag();
    pawl_irq_pend(1);
    spin_on_flag_until_timeout();

    const uint32_t state = pawl_critical_enter();
    spin_on_clock();
    pawl_critical_exit(state);

    pawl_spawn(poller, 1, .deadline = in_ms(2));
    pawl_spawn(setter, 1);
    pawl_run();
    PAWL_ASSERT(noted("ffp"));
}
