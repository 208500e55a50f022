/* A semaphore serves its head first, and whatever changes the head lets those behind it through. */
#include "support.h"

static pawl_semaphore permits;
static pawl_mutex lock;
static pawl_handle greedy;

PAWL_TASK_POOL(taker, 4, {
    uint32_t count;
    char mark;
    bool locks;
})
{
    if (self->locks) {
        PAWL_AWAIT(pawl_mutex_lock(&lock));
    }
    PAWL_AWAIT(pawl_semaphore_acquire(&permits, self->count));
    note(self->mark);
    if (self->locks) {
        pawl_mutex_unlock(&lock);
    }
}
PAWL_END

PAWL_TASK(lender, { PAWL_BRANCHES(2) limit; })
{
    PAWL_AWAIT(pawl_within(&self->limit, pawl_ms(3), pawl_mutex_lock(&lock)));
    PAWL_ASSERT(pawl_timed_out(&self->limit));
}
PAWL_END

PAWL_ASYNC(take_under_lock, {})
{
    PAWL_AWAIT(pawl_mutex_lock(&lock));
    PAWL_AWAIT(pawl_semaphore_acquire(&permits, 1));
    note('b');
    pawl_mutex_unlock(&lock);
}
PAWL_END

PAWL_TASK(brancher, {
    PAWL_BRANCHES(1) alone;
    take_under_lock_frame call;
})
{
    PAWL_AWAIT(pawl_all(&self->alone, pawl_call(take_under_lock, &self->call)));
}
PAWL_END

PAWL_TASK(bystander, {})
{
    note('-');
}
PAWL_END

static void spawn_three_modest_takers(void)
{
    for (const char *mark = "abc"; *mark; mark++) {
        pawl_spawn(taker, 2, .count = 1, .mark = *mark);
    }
}

static void release_three(void)
{
    pawl_semaphore_release(&permits, 3);
}

/* It has the lowest priority, so its yields let all the rest settle. */
PAWL_TASK(director, { PAWL_BRANCHES(2) both; })
{
    /* cancelled-head-blocks-queue */
    pawl_spawn_into(&greedy, taker, 2, .count = 4, .mark = 'g');
    spawn_three_modest_takers();
    PAWL_AWAIT(pawl_yield());
    pawl_irq_pend(0);
    PAWL_AWAIT(pawl_yield());
    PAWL_ASSERT(noted("") && !pawl_semaphore_try_acquire(&permits, 1));
    pawl_abort(&greedy);
    PAWL_AWAIT(pawl_yield());
    PAWL_ASSERT(noted("abc") && permits.permits == 0);

    /* Likewise when the head falls back, as it loses a priority that it had inherited. */
    pawl_spawn(taker, 1, .count = 4, .mark = 'g', .locks = true);
    PAWL_AWAIT(pawl_yield());
    pawl_spawn(lender, 5);
    spawn_three_modest_takers();
    PAWL_AWAIT(pawl_yield());
    release_three();
    PAWL_AWAIT(pawl_yield());
    PAWL_ASSERT(noted(""));
    PAWL_AWAIT(pawl_sleep(pawl_ms(5)));
    PAWL_ASSERT(noted("abc"));
    pawl_semaphore_release(&permits, 4);
    PAWL_AWAIT(pawl_yield());
    PAWL_ASSERT(noted("g"));

    /* Each is let through at the priority that it has, be that a branch's by inheritance. */
    pawl_spawn_into(&greedy, taker, 9, .count = 4, .mark = 'g');
    pawl_spawn(taker, 8, .count = 1, .mark = 'a');
    pawl_spawn(brancher, 1);
    PAWL_AWAIT(pawl_yield());
    pawl_spawn(taker, 5, .count = 1, .mark = 'c', .locks = true);
    release_three();
    PAWL_AWAIT(pawl_yield());
    pawl_abort(&greedy);
    pawl_spawn(bystander, 3);
    PAWL_AWAIT(pawl_yield());
    PAWL_ASSERT(noted("abc-"));

    /* A select takes once, and a join twice. */
    release_three();
    PAWL_AWAIT(pawl_select(&self->both, pawl_semaphore_acquire(&permits, 1),
                           pawl_semaphore_acquire(&permits, 1)));
    PAWL_AWAIT(pawl_all(&self->both, pawl_semaphore_acquire(&permits, 1),
                        pawl_semaphore_acquire(&permits, 1)));
    PAWL_ASSERT(permits.permits == 0);
}
PAWL_END

int main(void)
{
    start_line(0, release_three, 1);
    pawl_spawn(director, 0);
    pawl_run();
}
