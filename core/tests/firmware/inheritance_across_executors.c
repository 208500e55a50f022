/* A busy executor in the middle cannot delay an urgent task that waits for the main executor's. */
#include "support.h"

static pawl_mutex lock;
static PAWL_SIGNAL(bool) go;

PAWL_INTERRUPT_EXECUTOR(low);
PAWL_INTERRUPT_EXECUTOR(middle);
PAWL_INTERRUPT_EXECUTOR(high);

PAWL_TASK(holder, {
    uint64_t sleep_ms, work_ms;
    bool yields;
})
{
    PAWL_AWAIT(pawl_mutex_lock(&lock));
    if (self->sleep_ms) {
        PAWL_AWAIT(pawl_sleep(pawl_ms(self->sleep_ms)));
    }
    for (; self->work_ms; self->work_ms--) {
        pawl_work(pawl_ms(1));
        if (self->yields) {
            PAWL_AWAIT(pawl_yield());
        }
    }
    note('u');
    pawl_mutex_unlock(&lock);
    note('l');
}
PAWL_END

PAWL_TASK(hog, { unsigned slices; })
{
    PAWL_AWAIT(pawl_sleep(pawl_ms(3)));
    for (; self->slices < 80; self->slices++) {
        pawl_work(pawl_us(250));
        PAWL_AWAIT(pawl_yield());
    }
    note('m');
}
PAWL_END

PAWL_TASK(waiter, {
    pawl_instant expected;
    PAWL_BRANCHES(2) limit;
    uint64_t patience_ms;
})
{
    PAWL_AWAIT(pawl_sleep(pawl_ms(2)));
    PAWL_AWAIT(pawl_within(&self->limit, pawl_ms(self->patience_ms), pawl_mutex_lock(&lock)));
    PAWL_ASSERT(on_time(self->expected));
    note(pawl_timed_out(&self->limit) ? 't' : 'h');
    if (!pawl_timed_out(&self->limit)) {
        pawl_mutex_unlock(&lock);
    }
}
PAWL_END

PAWL_TASK(dependent_holder, {})
{
    PAWL_AWAIT(pawl_mutex_lock(&lock));
    PAWL_AWAIT(pawl_signal_wait(&go, NULL));
    note('u');
    pawl_mutex_unlock(&lock);
}
PAWL_END

PAWL_TASK(releaser, {})
{
    PAWL_AWAIT(pawl_sleep(pawl_ms(4)));
    pawl_signal_set(&go, true);
}
PAWL_END

static void contend(holder_fields conduct, uint64_t patience_ms, uint64_t expected_ms)
{
    const pawl_instant expected = in_ms(expected_ms);
    pawl_spawn(holder, 0, conduct.sleep_ms, conduct.work_ms, conduct.yields);
    pawl_spawn_on(middle, hog, 0);
    pawl_spawn_on(high, waiter, 0, .expected = expected, .patience_ms = patience_ms);
    pawl_run();
}

int main(void)
{
    pawl_executor_start(low, 2, 1);
    pawl_executor_start(middle, 0, 2);
    pawl_executor_start(high, 1, 5);

    contend((holder_fields){.work_ms = 6}, 100, 6);
    PAWL_ASSERT(noted("uhml"));

    contend((holder_fields){.work_ms = 6, .yields = true}, 100, 6);
    PAWL_ASSERT(noted("uhml"));

    /* While the holder sleeps the hog runs, and it stops again when the holder is due. */
    contend((holder_fields){.sleep_ms = 8, .work_ms = 2}, 100, 10);
    PAWL_ASSERT(noted("uhml"));

    /* The loan ends with the wait. */
    contend((holder_fields){.work_ms = 10}, 3, 5);
    PAWL_ASSERT(noted("tmul"));

    /* Nobody holds back for an idle interrupt executor, whose holder may be waiting for them. */
    pawl_spawn_on(low, dependent_holder, 0);
    pawl_spawn_on(high, waiter, 0, .expected = in_ms(4), .patience_ms = 100);
    pawl_spawn_on(middle, releaser, 0);
    pawl_run();
    PAWL_ASSERT(noted("uh"));
}
