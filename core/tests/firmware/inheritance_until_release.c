/* However a holder comes to release a lock, it gets there at the priority that it inherits. */
#include "support.h"

enum { MUTEX, RECURSIVE_MUTEX, WRITE_LOCK, READ_LOCK, LOCKS };
enum { TIMEOUT, OUTER_TIMEOUT, CLOCK_TIMEOUT, RIVAL_WAIT, RIVAL_CALL, ABORT, CLEANUP, WAYS };
enum { TASKS, EXECUTORS, TASK_AMONG_THREADS, THREADS, SETTINGS };
enum { LOW = 1, MEDIUM = 5, HIGH = 10 };

PAWL_INTERRUPT_EXECUTOR(middle);
PAWL_INTERRUPT_EXECUTOR(upper);
PAWL_SOFT_COUNTER(crystal, .bits = 16, .hertz = 32768);

static PAWL_THREAD(2048) threads[3];
static PAWL_SIGNAL(bool) never, stop;
static pawl_mutex mutex;
static pawl_recursive_mutex recursive;
static pawl_rwlock rwlock;
static pawl_handle handle;
static pawl_clock rtc;

static unsigned lock, way;
static pawl_instant start;
static volatile bool is_served;

static pawl_instant at_ms(uint64_t count)
{
    return pawl_after(start, pawl_ms(count));
}

static void work_until_release(void *unused PAWL_UNUSED)
{
    pawl_work(pawl_between(pawl_now(), at_ms(6)));
}

PAWL_ASYNC(hold, {
    pawl_recursive_hold recursive;
    pawl_rwlock_hold rw;
    pawl_cleanup cleanup;
})
{
    PAWL_AWAIT(lock == MUTEX             ? pawl_mutex_lock(&mutex)
               : lock == RECURSIVE_MUTEX ? pawl_recursive_mutex_lock(&recursive, &self->recursive)
               : lock == WRITE_LOCK      ? pawl_rwlock_write(&rwlock, &self->rw)
                                         : pawl_rwlock_read(&rwlock, &self->rw));
    if (way == CLEANUP) {
        pawl_defer(&self->cleanup, work_until_release, NULL);
    }
    PAWL_AWAIT(pawl_signal_wait(&never, NULL));
}
PAWL_END

PAWL_ASYNC(rival, {})
{
    PAWL_AWAIT(pawl_sleep_until(at_ms(5)));
    PAWL_AWAIT(pawl_sleep_until(at_ms(6)));
}
PAWL_END

PAWL_ASYNC(low, {
    PAWL_BRANCHES(2) outer, inner;
    hold_frame hold;
    rival_frame rival;
})
{
#define HOLD pawl_call(hold, &self->hold)
    if (way == TIMEOUT) {
        PAWL_AWAIT(pawl_before(&self->outer, at_ms(6), HOLD));
    } else if (way == OUTER_TIMEOUT) {
        PAWL_AWAIT(pawl_before(&self->outer, at_ms(6), pawl_all(&self->inner, HOLD, pawl_yield())));
    } else if (way == CLOCK_TIMEOUT) {
        PAWL_AWAIT(pawl_select(
            &self->outer, HOLD,
            pawl_clock_sleep(&rtc, pawl_clock_ticks_in(&rtc, pawl_between(pawl_now(), at_ms(6))))));
    } else if (way == RIVAL_CALL) {
        PAWL_AWAIT(pawl_select(&self->outer, HOLD, pawl_call(rival, &self->rival)));
    } else {
        PAWL_AWAIT(pawl_select(&self->outer, HOLD, pawl_signal_wait(&stop, NULL)));
    }
}
PAWL_END

PAWL_ASYNC(medium, {})
{
    PAWL_AWAIT(pawl_sleep_until(at_ms(3)));
    while (!is_served) {
        PAWL_ASSERT(!pawl_reached(at_ms(10)));
        pawl_work(pawl_us(100));
        PAWL_AWAIT(pawl_yield());
    }
}
PAWL_END

PAWL_ASYNC(high, {
    pawl_recursive_hold recursive;
    pawl_rwlock_hold rw;
})
{
    PAWL_AWAIT(pawl_sleep_until(at_ms(4)));
    if (lock == MUTEX) {
        PAWL_AWAIT(pawl_mutex_lock(&mutex));
        pawl_mutex_unlock(&mutex);
    } else if (lock == RECURSIVE_MUTEX) {
        PAWL_AWAIT(pawl_recursive_mutex_lock(&recursive, &self->recursive));
        pawl_recursive_mutex_unlock(&recursive, &self->recursive);
    } else {
        PAWL_AWAIT(pawl_rwlock_write(&rwlock, &self->rw));
        pawl_rwlock_unlock(&rwlock, &self->rw);
    }
    PAWL_ASSERT(pawl_reached(at_ms(6)));
    is_served = true;
}
PAWL_END

#define AS_TASK_AND_THREAD(name)                                                                   \
    PAWL_TASK(name##_task, { name##_frame frame; })                                                \
    {                                                                                              \
        PAWL_AWAIT(pawl_call(name, &self->frame));                                                 \
    }                                                                                              \
    PAWL_END                                                                                       \
    static void name##_thread(void *unused PAWL_UNUSED)                                            \
    {                                                                                              \
        static name##_frame frame;                                                                 \
        PAWL_BLOCK(pawl_call(name, &frame));                                                       \
    }

AS_TASK_AND_THREAD(low)
AS_TASK_AND_THREAD(medium)
AS_TASK_AND_THREAD(high)

/* A cleanup begins before anyone waits for the lock. */
PAWL_TASK(director, { bool may_abort; })
{
    PAWL_AWAIT(pawl_sleep_until(at_ms(way == CLEANUP ? 2 : 6)));
    if (way >= ABORT && self->may_abort) {
        pawl_abort(&handle);
    } else if (way >= ABORT || way == RIVAL_WAIT) {
        pawl_signal_set(&stop, true);
    }
}
PAWL_END

static void contend(unsigned setting)
{
    start = pawl_now();
    is_served = false;
    pawl_spawn_on(upper, director, HIGH + 1, .may_abort = setting != THREADS);
    if (setting == THREADS) {
        pawl_thread_start(&threads[0], low_thread, NULL, LOW);
    } else {
        pawl_spawn_into(&handle, low_task, LOW);
    }
    if (setting == TASKS) {
        pawl_spawn(medium_task, MEDIUM);
        pawl_spawn(high_task, HIGH);
    } else if (setting == EXECUTORS) {
        pawl_spawn_on(middle, medium_task, MEDIUM);
        pawl_spawn_on(upper, high_task, HIGH);
    } else {
        pawl_thread_start(&threads[1], medium_thread, NULL, MEDIUM);
        pawl_thread_start(&threads[2], high_thread, NULL, HIGH);
    }
    pawl_run();
    PAWL_ASSERT(is_served);
}

/* ---- A branch that waits for its sibling's lock does not keep up what they have inherited ---- */

PAWL_ASYNC(use_briefly, { uint64_t until_ms; })
{
    PAWL_AWAIT(pawl_mutex_lock(&mutex));
    PAWL_AWAIT(pawl_sleep_until(at_ms(self->until_ms)));
    note('l');
    pawl_mutex_unlock(&mutex);
}
PAWL_END

PAWL_TASK(siblings, {
    PAWL_BRANCHES(2) both;
    use_briefly_frame first, second;
})
{
    PAWL_AWAIT(pawl_all(&self->both, pawl_call(use_briefly, &self->first, .until_ms = 6),
                        pawl_call(use_briefly, &self->second)));
}
PAWL_END

PAWL_TASK(impatient, { PAWL_BRANCHES(2) limit; })
{
    PAWL_AWAIT(pawl_sleep_until(at_ms(2)));
    PAWL_AWAIT(pawl_before(&self->limit, at_ms(4), pawl_mutex_lock(&mutex)));
    PAWL_ASSERT(pawl_timed_out(&self->limit));
}
PAWL_END

PAWL_TASK(bystander, {})
{
    PAWL_AWAIT(pawl_sleep_until(at_ms(6)));
    note('m');
}
PAWL_END

int main(void)
{
    start = pawl_now();
    pawl_spawn(siblings, LOW);
    pawl_spawn(impatient, HIGH);
    pawl_spawn(bystander, MEDIUM);
    pawl_run();
    PAWL_ASSERT(noted("mll"));

    pawl_executor_start(middle, 0, 2);
    pawl_executor_start(upper, 1, 4);
    rtc = pawl_soft_counter_attach(crystal, 2, 6);
    for (unsigned setting = 0; setting < SETTINGS; setting++) {
        for (way = 0; way < WAYS; way++) {
            for (lock = 0; lock < LOCKS; lock++) {
                contend(setting);
            }
        }
    }
    return 0;
}
