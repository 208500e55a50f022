/* Threads and tasks exclude each other, and a holder runs ahead of all that its waiters would.
   Guards against inherit-dropped-early, inherit-stale-owner and timeout-finds-no-owner. */
#include "thread_world.h"

enum { CASES = 9 };
enum {
    EQUALS_CONTEND,
    URGENT_THREAD_WAITS,
    URGENT_THREAD_TIMES_OUT,
    HOLDER_RESUMES,
    TASK_HOLDS,
    INTERRUPT_TASK_WAITS,
    CHAIN,
    TIMEOUT_ENDS_CYCLE,
    CONDITION,
};

static pawl_mutex bus, other;
static pawl_condition changed;
static pawl_semaphore go;
static volatile bool is_in_use, is_urgent_waiting, is_ready;

static void use_bus(void)
{
    PAWL_ASSERT(!is_in_use);
    is_in_use = true;
    is_in_use = false;
    pawl_mutex_unlock(&bus);
}

static void finish(void)
{
    const pawl_waiter *own = &pawl_cpu.threads->current->running->waiter;
    PAWL_ASSERT(own->priority == pawl_base_priority(own));
    do_job();
}

static void use(void *unused PAWL_UNUSED)
{
    PAWL_BLOCK(pawl_mutex_lock(&bus));
    use_bus();
    finish();
}

static void use_across_wait(void *unused PAWL_UNUSED)
{
    PAWL_BLOCK(pawl_mutex_lock(&bus));
    PAWL_BLOCK(pawl_yield());
    use_bus();
    finish();
}

static void use_with_other(void *unused PAWL_UNUSED)
{
    PAWL_BLOCK(pawl_mutex_lock(&bus));
    PAWL_BLOCK(pawl_mutex_lock(&other));
    pawl_mutex_unlock(&other);
    use_bus();
    finish();
}

static void use_in_time(void)
{
    PAWL_BRANCHES(2) limit;
    PAWL_BLOCK(pawl_within(&limit, pawl_us(5), pawl_mutex_lock(&bus)));
    if (!pawl_timed_out(&limit)) {
        use_bus();
    }
}

static void use_other_first(void *unused PAWL_UNUSED)
{
    PAWL_BLOCK(pawl_mutex_lock(&other));
    use_in_time();
    pawl_mutex_unlock(&other);
    finish();
}

PAWL_TASK(use_from_task, {})
{
    PAWL_AWAIT(pawl_mutex_lock(&bus));
    PAWL_AWAIT(pawl_yield());
    use_bus();
    count_job();
}
PAWL_END

static void spawn_user(void)
{
    pawl_spawn_on(urgent, use_from_task, 1);
}

/* ---- The classic inversion: one firing wakes an urgent user and a bystander ---- */

static void wake_two(void)
{
    is_urgent_waiting = true;
    pawl_semaphore_release(&go, 2);
}

static void use_urgently(void *unused PAWL_UNUSED)
{
    PAWL_BLOCK(pawl_semaphore_acquire(&go, 1));
    if (CASE == URGENT_THREAD_TIMES_OUT) {
        use_in_time();
    } else {
        PAWL_BLOCK(pawl_mutex_lock(&bus));
        use_bus();
    }
    is_urgent_waiting = false;
    finish();
}

static void stand_by(void *unused PAWL_UNUSED)
{
    PAWL_BLOCK(pawl_semaphore_acquire(&go, 1));
    PAWL_ASSERT(!is_urgent_waiting);
    finish();
}

static void invert_at_any_moment(void)
{
    pawl_thread_start(&third, use_urgently, NULL, HIGH);
    pawl_thread_start(&fourth, stand_by, NULL, MIDDLE);
    interrupt_at_any_moment(wake_two, 1);
}

static void hold_other(void *unused PAWL_UNUSED)
{
    PAWL_BLOCK(pawl_mutex_lock(&other));
    pawl_thread_yield();
    pawl_mutex_unlock(&other);
    finish();
}

/* ---- A condition ---- */

static void await_ready(void *unused PAWL_UNUSED)
{
    pawl_condition_frame frame;
    PAWL_BLOCK(pawl_mutex_lock(&bus));
    while (!is_ready) {
        PAWL_BLOCK(pawl_condition_wait(&frame, &changed, &bus));
    }
    use_bus();
    finish();
}

static void make_ready(void *unused PAWL_UNUSED)
{
    PAWL_BLOCK(pawl_mutex_lock(&bus));
    is_ready = true;
    pawl_condition_notify_all(&changed);
    use_bus();
    finish();
}

/* Returns how many jobs there are to do. */
static unsigned set_up(void)
{
    switch (CASE) {
    case EQUALS_CONTEND:
        pawl_thread_start(&first, use, NULL, LOW);
        pawl_thread_start(&second, use_with_other, NULL, LOW);
        pawl_spawn(use_from_task, LOW);
        return 3;
    case URGENT_THREAD_WAITS:
    case URGENT_THREAD_TIMES_OUT:
    case HOLDER_RESUMES:
        pawl_thread_start(&first, CASE == HOLDER_RESUMES ? use_across_wait : use_with_other, NULL,
                          LOW);
        invert_at_any_moment();
        return 3;
    case TASK_HOLDS:
        pawl_spawn(use_from_task, LOW);
        invert_at_any_moment();
        return 3;
    case INTERRUPT_TASK_WAITS:
        pawl_thread_start(&first, use, NULL, LOW);
        pawl_thread_start(&second, use, NULL, LOW);
        interrupt_at_any_moment(spawn_user, 1);
        return 3;
    case CHAIN:
        pawl_thread_start(&first, hold_other, NULL, LOW);
        pawl_thread_start(&second, use_with_other, NULL, LOW);
        invert_at_any_moment();
        return 4;
    case TIMEOUT_ENDS_CYCLE:
        pawl_thread_start(&first, use_with_other, NULL, LOW);
        pawl_thread_start(&second, use_other_first, NULL, LOW);
        return 2;
    default:
        pawl_thread_start(&first, await_ready, NULL, LOW);
        pawl_thread_start(&second, make_ready, NULL, LOW);
        pawl_thread_start(&third, await_ready, NULL, HIGH);
        return 3;
    }
}

int main(void)
{
    start_urgent_executor();
    run_jobs(set_up());
}
