/* A mutex excludes, hands over in order, and lends priority however it is used. */
#include "support.h"

static pawl_mutex first, second;
static PAWL_SIGNAL(bool) go;
static pawl_handle holder;

static unsigned priority_of_holder(void)
{
    return holder.task->waiter.priority;
}

PAWL_TASK_POOL(user, 4, {
    pawl_mutex *mutex;
    char mark;
    unsigned rounds;
})
{
    for (; self->rounds; self->rounds--) {
        PAWL_AWAIT(pawl_mutex_lock(self->mutex));
        note(self->mark);
        PAWL_AWAIT(pawl_yield());
        pawl_mutex_unlock(self->mutex);
    }
}
PAWL_END

static void nobody_barges(void)
{
    pawl_spawn(user, 1, .mutex = &first, .mark = 'a', .rounds = 2);
    pawl_spawn(user, 1, .mutex = &first, .mark = 'b', .rounds = 2);
    pawl_spawn(user, 1, .mutex = &first, .mark = 'c', .rounds = 2);
    pawl_run();
    PAWL_ASSERT(noted("abcabc"));
}

/* Locks `outer` and then `inner`, and unlocks `inner` and then `outer`, each time on a signal. */
PAWL_TASK_POOL(keeper, 2, { pawl_mutex *outer, *inner; })
{
    PAWL_AWAIT(pawl_mutex_lock(self->outer));
    PAWL_AWAIT(pawl_mutex_lock(self->inner));
    PAWL_AWAIT(pawl_signal_wait(&go, NULL));
    pawl_mutex_unlock(self->inner);
    PAWL_AWAIT(pawl_signal_wait(&go, NULL));
    pawl_mutex_unlock(self->outer);
}
PAWL_END

PAWL_TASK(impatient, {
    pawl_mutex *mutex;
    PAWL_BRANCHES(2) limit;
})
{
    PAWL_AWAIT(pawl_within(&self->limit, pawl_ms(3), pawl_mutex_lock(self->mutex)));
    note(pawl_timed_out(&self->limit) ? 't' : 'l');
    if (!pawl_timed_out(&self->limit)) {
        pawl_mutex_unlock(self->mutex);
    }
}
PAWL_END

/* It has the lowest priority, so its yields let all the rest settle. */
PAWL_TASK(director, { pawl_mutex third; })
{
    /* With several held, each unlock gives up what that mutex lent, and no more. */
    pawl_spawn_into(&holder, keeper, 1, .outer = &first, .inner = &second);
    PAWL_AWAIT(pawl_yield());
    pawl_spawn(user, 5, .mutex = &first, .mark = '5', .rounds = 1);
    pawl_spawn(user, 9, .mutex = &second, .mark = '9', .rounds = 1);
    PAWL_AWAIT(pawl_yield());
    PAWL_ASSERT(priority_of_holder() == 9 && !pawl_mutex_try_lock(&first));
    pawl_signal_set(&go, true);
    PAWL_AWAIT(pawl_yield());
    PAWL_ASSERT(priority_of_holder() == 5 && noted("9"));
    pawl_signal_set(&go, true);
    PAWL_AWAIT(pawl_join(&holder));
    PAWL_ASSERT(noted("5"));

    /* Through a chain, and undone along it by a timeout. */
    pawl_spawn_into(&holder, keeper, 1, .outer = &first, .inner = &second);
    PAWL_AWAIT(pawl_yield());
    pawl_spawn(keeper, 2, .outer = &self->third, .inner = &first);
    PAWL_AWAIT(pawl_yield());
    pawl_spawn(impatient, 7, .mutex = &self->third);
    PAWL_AWAIT(pawl_yield());
    PAWL_ASSERT(priority_of_holder() == 7);
    PAWL_AWAIT(pawl_sleep(pawl_ms(5)));
    PAWL_ASSERT(priority_of_holder() == 2 && noted("t"));

    /* After a hand-off it is the new holder that inherits; a timed lock that succeeds holds. */
    pawl_abort(&holder);
    PAWL_AWAIT(pawl_join(&holder));
    pawl_spawn(impatient, 8, .mutex = &first);
    PAWL_AWAIT(pawl_yield());
    PAWL_ASSERT(first.holder->waiter.priority == 8);
    pawl_signal_set(&go, true);
    PAWL_AWAIT(pawl_yield());
    pawl_signal_set(&go, true);
    PAWL_AWAIT(pawl_yield());
    PAWL_ASSERT(noted("l") && pawl_mutex_try_lock(&first));
    pawl_mutex_unlock(&first);
}
PAWL_END

int main(void)
{
    nobody_barges();
    pawl_spawn(director, 0);
    pawl_run();
}
