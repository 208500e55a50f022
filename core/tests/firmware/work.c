/* Declared work takes time. It holds up other tasks, but loses none of their deadlines. */
#include "support.h"

static void working_handler(void)
{
    pawl_work(pawl_ms(2));
}

PAWL_TASK(urgent, { pawl_instant free_at; })
{
    PAWL_AWAIT(pawl_sleep(pawl_ms(1)));
    PAWL_ASSERT(on_time(self->free_at));
    note('u');
}
PAWL_END

PAWL_TASK(worker, {})
{
    pawl_work(pawl_ms(3));
    note('w');
    PAWL_AWAIT(pawl_yield());
    note('.');
}
PAWL_END

int main(void)
{
    pawl_instant end = in_ms(2);
    pawl_work(pawl_us(0));
    pawl_work(pawl_ms(2));
    PAWL_ASSERT(on_time(end));

    end = in_ms(2);
    const uint32_t state = pawl_critical_enter();
    pawl_work(pawl_ms(2));
    pawl_critical_exit(state);
    PAWL_ASSERT(on_time(end));

    start_line(0, working_handler, 1);
    end = in_ms(2);
    pawl_irq_pend(0);
    PAWL_ASSERT(on_time(end));

    pawl_spawn(urgent, 2, .free_at = in_ms(3));
    pawl_spawn(worker, 1);
    pawl_run();
    PAWL_ASSERT(noted("wu."));
}
