/* A read-write lock starves neither side, and its holders inherit, also across executors. */
#include "support.h"

static pawl_rwlock table;

PAWL_INTERRUPT_EXECUTOR(middle);
PAWL_INTERRUPT_EXECUTOR(high);

/* A capital mark is a writer's. */
PAWL_TASK_POOL(user, 4, {
    char mark;
    unsigned rounds;
    uint64_t delay_ms, work_ms;
    pawl_rwlock_hold hold;
})
{
    if (self->delay_ms) {
        PAWL_AWAIT(pawl_sleep(pawl_ms(self->delay_ms)));
    }
    for (; self->rounds; self->rounds--) {
        PAWL_AWAIT(self->mark < 'a' ? pawl_rwlock_write(&table, &self->hold)
                                    : pawl_rwlock_read(&table, &self->hold));
        PAWL_AWAIT(pawl_yield());
        pawl_work(pawl_ms(self->work_ms));
        note(self->mark);
        pawl_rwlock_unlock(&table, &self->hold);
    }
}
PAWL_END

/* mutex-barging: each asks again as soon as it has unlocked. */
static void neither_side_starves(void)
{
    for (const char *mark = "abWX"; *mark; mark++) {
        pawl_spawn(user, 1, .mark = *mark, .rounds = 3);
    }
    pawl_run();
    PAWL_ASSERT(noted("abWXabWXabWX"));
}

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

static void holders_outrun_a_hog(const char *holders, char waiter, const char *expected)
{
    for (; *holders; holders++) {
        pawl_spawn(user, 0, .mark = *holders, .rounds = 1, .work_ms = 4);
    }
    pawl_spawn_on(middle, hog, 0);
    pawl_spawn_on(high, user, 0, .mark = waiter, .rounds = 1, .delay_ms = 2);
    pawl_run();
    PAWL_ASSERT(noted(expected));
}

PAWL_TASK(brancher, {
    PAWL_BRANCHES(2) both;
    pawl_rwlock_hold hold, other;
    pawl_rwlock second;
})
{
    /* A join's holds become the task's. inherit-dropped-early: one unlock keeps the other's
       loan. */
    PAWL_AWAIT(pawl_all(&self->both, pawl_rwlock_read(&table, &self->hold),
                        pawl_rwlock_write(&self->second, &self->other)));
    pawl_spawn(user, 7, .mark = 'W', .rounds = 1);
    PAWL_AWAIT(pawl_yield());
    pawl_rwlock_unlock(&self->second, &self->other);
    PAWL_ASSERT(pawl_self->waiter.priority == 7 && !pawl_rwlock_try_read(&table, &self->other));
    pawl_rwlock_unlock(&table, &self->hold);
    PAWL_ASSERT(pawl_self->waiter.priority == 0);
    PAWL_AWAIT(pawl_yield());

    /* A try in a body makes the task a holder like any other. */
    PAWL_ASSERT(noted("W") && pawl_rwlock_try_write(&table, &self->hold));
    pawl_spawn(user, 4, .mark = 'a', .rounds = 1);
    PAWL_AWAIT(pawl_yield());
    PAWL_ASSERT(pawl_self->waiter.priority == 4 && noted(""));
    pawl_rwlock_unlock(&table, &self->hold);
}
PAWL_END

int main(void)
{
    neither_side_starves();
    pawl_spawn(brancher, 0);
    pawl_run();
    PAWL_ASSERT(noted("a"));

    pawl_executor_start(middle, 0, 2);
    pawl_executor_start(high, 1, 5);
    holders_outrun_a_hog("W", 'r', "Wrm");
    holders_outrun_a_hog("ab", 'W', "abWm");
}
