/* Every job finds a consumer, and a wait ends with the mutex held exactly if it succeeds. */
#include "world.h"

enum { CASES = 10 };
enum {
    URGENT_PRODUCER, /* check-then-register */
    URGENT_CONSUMER,
    HANDLER_NOTIFIES,
    ONE_DURING_ALL,
    NOTIFIED_ABORTED,   /* cancelled-grant-not-passed */
    NOTIFIED_TIMES_OUT, /* cancelled-grant-not-passed, timeout-after-acquire */
    ONE_OF_ALL_ABORTED,
    ALL_AT_ONCE,
    LOCK_DURING_RELOCK,
    TRUE_AT_ONCE_IN_A_SELECT,
};

static pawl_mutex lock;
static pawl_condition changed;
static unsigned jobs, late_jobs, produced, consumed;

static bool is_positive(void *count)
{
    return *(unsigned *)count > 0;
}

#define lock_for_job(consumer)                                                                     \
    pawl_condition_lock_when(&(consumer)->wait, &changed, &lock, is_positive, (consumer)->jobs)

PAWL_TASK_POOL(consumer, 3, {
    unsigned *jobs;
    bool is_impatient;
    bool hands_back; /* So that the job is there for another, whether or not this one gets it. */
    pawl_condition_frame wait;
    PAWL_BRANCHES(2) limit;
})
{
    if (self->is_impatient) {
        PAWL_AWAIT(pawl_within(&self->limit, pawl_us(5), lock_for_job(self)));
        if (pawl_timed_out(&self->limit)) {
            return;
        }
    } else {
        PAWL_AWAIT(lock_for_job(self));
    }
    PAWL_ASSERT(lock.holder == pawl_self && *self->jobs > 0);
    if (self->hands_back) {
        pawl_condition_notify_one(&changed);
    } else {
        --*self->jobs;
        consumed++;
    }
    pawl_mutex_unlock(&lock);
}
PAWL_END

static void handler(void);

/* It notifies with the mutex held, and holds on while the notified start to wait for that. */
PAWL_TASK_POOL(producer, 2, { unsigned *jobs; })
{
    PAWL_AWAIT(pawl_mutex_lock(&lock));
    ++*self->jobs;
    produced++;
    pawl_condition_notify_one(&changed);
    PAWL_AWAIT(pawl_yield());
    pawl_mutex_unlock(&lock);
}
PAWL_END

/* It notifies after the unlock, and the handler joins in only then. */
PAWL_TASK(bulk_producer, {})
{
    PAWL_AWAIT(pawl_mutex_lock(&lock));
    produced = jobs = CASE == ONE_OF_ALL_ABORTED ? 1 : 2;
    pawl_mutex_unlock(&lock);
    if (CASE != ONE_OF_ALL_ABORTED) {
        interrupt_at_any_moment(handler, 1);
    }
    if (CASE == HANDLER_NOTIFIES) {
        pawl_condition_notify_one(&changed);
    } else {
        pawl_condition_notify_all(&changed);
    }
}
PAWL_END

static void handler(void)
{
    if (CASE == URGENT_PRODUCER || CASE == ALL_AT_ONCE) {
        pawl_spawn_on(urgent, producer, 1, .jobs = &jobs);
    } else if (CASE == URGENT_CONSUMER) {
        pawl_spawn_on(urgent, consumer, 1, .jobs = &jobs);
    } else if (CASE == HANDLER_NOTIFIES) {
        pawl_condition_notify_one(&changed);
    } else {
        pawl_spawn_on(urgent, consumer, 2, .jobs = &late_jobs);
        pawl_spawn_on(urgent, producer, 1, .jobs = &late_jobs);
    }
}

static void set_up(void)
{
    if (CASE > URGENT_CONSUMER) {
        pawl_spawn_into(&victim, consumer, 1, .jobs = &jobs, .hands_back = CASE >= NOTIFIED_ABORTED,
                        .is_impatient = CASE == NOTIFIED_TIMES_OUT);
    }
    if (CASE != URGENT_CONSUMER) {
        pawl_spawn(consumer, 1, .jobs = &jobs);
    }
    if (CASE == HANDLER_NOTIFIES || CASE == ONE_DURING_ALL || CASE == ONE_OF_ALL_ABORTED) {
        pawl_spawn(bulk_producer, 0);
    } else if (CASE != URGENT_PRODUCER) {
        pawl_spawn(producer, 0, .jobs = &jobs);
    }
    if (CASE <= URGENT_CONSUMER) {
        interrupt_at_any_moment(handler, 1);
    } else if (CASE == NOTIFIED_ABORTED || CASE == ONE_OF_ALL_ABORTED) {
        abort_at_any_moment();
    }
}

/* A handler, an urgent task, a timeout and an abort, each at any moment. */
static void set_up_all_at_once(void)
{
    victim.executor = pawl_test_choose(2) ? &urgent : NULL;
    pawl_spawn_into(&victim, consumer, 1, .jobs = &jobs, .hands_back = true, .is_impatient = true);
    pawl_spawn(consumer, 1, .jobs = &jobs);
    pawl_spawn(consumer, 1, .jobs = &jobs);
    pawl_spawn(producer, 0, .jobs = &jobs);
    interrupt_at_any_moment(handler, 1);
    abort_at_any_moment();
}

static pawl_mutex outer;

PAWL_TASK(outer_rival, {})
{
    PAWL_AWAIT(pawl_mutex_lock(&outer));
    pawl_mutex_unlock(&outer);
}
PAWL_END

static void spawn_outer_rival(void)
{
    pawl_spawn_on(urgent, outer_rival, 1);
}

/* It must wait for the lock once notified. As it goes on, an urgent task asks for its other one. */
PAWL_TASK(outer_holder, {
    unsigned *jobs;
    pawl_condition_frame wait;
})
{
    PAWL_AWAIT(pawl_mutex_lock(&outer));
    interrupt_at_any_moment(spawn_outer_rival, 1);
    PAWL_AWAIT(lock_for_job(self));
    pawl_mutex_unlock(&lock);
    pawl_mutex_unlock(&outer);
}
PAWL_END

static void set_up_relock(void)
{
    pawl_spawn(outer_holder, 1, .jobs = &jobs);
    pawl_spawn(producer, 0, .jobs = &jobs);
}

static PAWL_SIGNAL(bool) stop;
static volatile bool was_stopped;

static void set_stop(void)
{
    was_stopped = true;
    pawl_signal_set(&stop, true);
}

PAWL_TASK(chooser, {
    unsigned *jobs;
    pawl_condition_frame wait;
    PAWL_BRANCHES(2) race;
})
{
    interrupt_at_any_moment(set_stop, 1);
    PAWL_AWAIT(pawl_select(&self->race, pawl_signal_wait(&stop, NULL), lock_for_job(self)));
    pawl_irq_disable(DEVICE_LINE);
    PAWL_ASSERT(pawl_finished(&self->race, 0) + pawl_signal_try_take(&stop, NULL) == was_stopped);
    PAWL_ASSERT(pawl_winner(&self->race) == !pawl_finished(&self->race, 0));
    if (pawl_finished(&self->race, 1)) {
        pawl_mutex_unlock(&lock);
    }
}
PAWL_END

static void set_up_select(void)
{
    produced = jobs = 1;
    pawl_spawn(chooser, 1, .jobs = &jobs);
}

int main(void)
{
    switch (CASE) {
    case ALL_AT_ONCE:
        run_case(set_up_all_at_once);
        break;
    case LOCK_DURING_RELOCK:
        run_case(set_up_relock);
        break;
    case TRUE_AT_ONCE_IN_A_SELECT:
        run_case(set_up_select);
        break;
    default:
        run_case(set_up);
    }
    PAWL_ASSERT(!lock.holder && jobs + late_jobs + consumed == produced);
}
