/* A condition's wait ends with the mutex held exactly if it succeeds, and loses no notification. */
#include "support.h"

static pawl_mutex lock;
static pawl_condition job_added;
static unsigned jobs;

static bool is_positive(void *count)
{
    return *(unsigned *)count > 0;
}

/* Notes its mark for a job, or '-' if none comes in time. */
PAWL_TASK_POOL(worker, 2, {
    char mark;
    uint64_t patience_ms;
    PAWL_BRANCHES(2) limit;
    pawl_condition_frame wait;
})
{
    PAWL_AWAIT(
        pawl_within(&self->limit, pawl_ms(self->patience_ms),
                    pawl_condition_lock_when(&self->wait, &job_added, &lock, is_positive, &jobs)));
    PAWL_ASSERT((lock.holder == pawl_self) == !pawl_timed_out(&self->limit));
    if (pawl_timed_out(&self->limit)) {
        note('-');
        return;
    }
    PAWL_ASSERT(jobs > 0);
    jobs--;
    note(self->mark);
    pawl_mutex_unlock(&lock);
}
PAWL_END

static void notify_all(void)
{
    pawl_condition_notify_all(&job_added);
}

PAWL_TASK(director, {})
{
    /* What already holds needs no notification. */
    jobs = 1;
    pawl_spawn(worker, 1, .mark = 'a', .patience_ms = 50);
    PAWL_AWAIT(pawl_yield());
    PAWL_ASSERT(noted("a"));

    /* Those for whom it does not hold wait on, and their time runs on. */
    pawl_spawn(worker, 1, .mark = 'a', .patience_ms = 4);
    pawl_spawn(worker, 2, .mark = 'b', .patience_ms = 4);
    PAWL_AWAIT(pawl_sleep(pawl_ms(2)));
    jobs = 1;
    pawl_irq_pend(0);
    PAWL_AWAIT(pawl_sleep(pawl_ms(3)));
    PAWL_ASSERT(noted("b-"));

    /* cancelled-grant-not-passed: the one that is notified times out before the mutex is free. */
    pawl_spawn(worker, 2, .mark = 'a', .patience_ms = 2);
    pawl_spawn(worker, 1, .mark = 'b', .patience_ms = 50);
    PAWL_AWAIT(pawl_yield());
    PAWL_AWAIT(pawl_mutex_lock(&lock));
    jobs = 1;
    pawl_condition_notify_one(&job_added);
    PAWL_AWAIT(pawl_sleep(pawl_ms(4)));
    pawl_mutex_unlock(&lock);
    PAWL_AWAIT(pawl_yield());
    PAWL_ASSERT(noted("-b"));
}
PAWL_END

int main(void)
{
    start_line(0, notify_all, 1);
    pawl_spawn(director, 0);
    pawl_run();
}
