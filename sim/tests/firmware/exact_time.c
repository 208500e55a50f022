/* In the simulator code takes no time, so every wait ends on its very microsecond. */
#include <pawl/pawl.h>

static void work_in_handler(void)
{
    pawl_work(pawl_us(7));
}

PAWL_TASK(clock_watcher, {
    pawl_ticker ticker;
    uint64_t tick;
})
{
    PAWL_AWAIT(pawl_sleep(pawl_us(0)));
    PAWL_AWAIT(pawl_yield());
    PAWL_ASSERT(pawl_now().us == 0);

    self->ticker = pawl_ticker_every(pawl_us(999983));
    for (self->tick = 1; self->tick <= 100000; self->tick++) {
        PAWL_AWAIT(pawl_ticker_next(&self->ticker));
        PAWL_ASSERT(pawl_now().us == self->tick * 999983);
        pawl_work(pawl_us(self->tick));
    }
}
PAWL_END

int main(void)
{
    pawl_spawn(clock_watcher, 1);
    pawl_run();

    const pawl_instant start = pawl_now();
    pawl_irq_attach(0, work_in_handler, 1);
    pawl_irq_enable(0);
    pawl_irq_pend(0);
    pawl_work(pawl_hours(24 * 365));
    PAWL_ASSERT(pawl_elapsed(start).us == pawl_hours(24 * 365).us + 7);
}
