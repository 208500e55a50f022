/* The most urgent ready thread runs, and none is lost: as threads start, block, yield, change
   priority, end and start again, with tasks and handlers among them. */
#include "thread_world.h"

enum { CASES = 15 };
enum {
    HANDLER_WAKES_URGENT,
    ALL_SEND,
    EQUALS_YIELD,
    JOINERS_RESTART,
    THREADS_START_THREADS,
    PRIORITY_CHANGES,
    EXECUTOR_IN_THREAD,
    ROUND_ROBIN,
    ROUND_ROBIN_BEGINS,
    EQUAL_WAKES_LATE,
    SLICES_DISPUTED,
    MAIN_BECOMES_THREAD,
    RESTART_BEFORE_OTHER_JOINER,
    START_DURING_WAKE,
    TIMEOUT_DURING_WAKE,
};

PAWL_THREAD_EXECUTOR(hosted);

static PAWL_CHANNEL(uint32_t, 1) numbers;
static pawl_semaphore go;
static volatile bool is_urgent_due;

/* ---- Wakes ---- */

static void wake_urgent(void)
{
    is_urgent_due = true;
    pawl_semaphore_release(&go, 1);
}

static void be_urgent(void *unused PAWL_UNUSED)
{
    PAWL_BLOCK(pawl_semaphore_acquire(&go, 1));
    is_urgent_due = false;
    do_job();
}

static void give_way(void *unused PAWL_UNUSED)
{
    PAWL_ASSERT(!is_urgent_due);
    pawl_thread_yield();
    PAWL_ASSERT(!is_urgent_due);
    do_job();
}

static void change_priority(void *unused PAWL_UNUSED)
{
    pawl_thread_set_priority(HIGH + 1);
    require_most_urgent();
    pawl_thread_set_priority(LOW);
    PAWL_ASSERT(!is_urgent_due);
    do_job();
}

static void time_out(void *unused PAWL_UNUSED)
{
    PAWL_BRANCHES(2) limit;
    PAWL_BLOCK(pawl_within(&limit, pawl_us(5), pawl_channel_receive(&numbers, NULL)));
    PAWL_ASSERT(!is_urgent_due);
    do_job();
}

static void wake_urgent_at_any_moment(void)
{
    pawl_thread_start(&third, be_urgent, NULL, HIGH);
    interrupt_at_any_moment(wake_urgent, 1);
}

/* ---- One channel for all ---- */

static void send_from_thread(void *unused PAWL_UNUSED)
{
    PAWL_BLOCK(pawl_channel_send(&numbers, 1));
    do_job();
}

PAWL_TASK(send_from_task, {})
{
    PAWL_AWAIT(pawl_channel_send(&numbers, 2));
    count_job();
}
PAWL_END

static void spawn_sender(void)
{
    pawl_spawn_on(urgent, send_from_task, 1);
}

static void receive_both(void *unused PAWL_UNUSED)
{
    uint32_t one, other;
    PAWL_BLOCK(pawl_channel_receive(&numbers, &one));
    PAWL_BLOCK(pawl_channel_receive(&numbers, &other));
    PAWL_ASSERT(one + other == 3);
    do_job();
}

/* ---- Starts and ends ---- */

static void work(void *unused PAWL_UNUSED)
{
    do_job();
}

static void join_and_restart(void *unused PAWL_UNUSED)
{
    PAWL_BLOCK(pawl_thread_join(&first));
    pawl_thread_start(&first, work, NULL, MIDDLE);
    PAWL_BLOCK(pawl_thread_join(&first));
    do_job();
}

static void join_and_restart_blocked(void *unused PAWL_UNUSED)
{
    PAWL_BLOCK(pawl_thread_join(&first));
    pawl_thread_start(&first, be_urgent, NULL, LOW);
}

static void join_and_unblock(void *unused PAWL_UNUSED)
{
    PAWL_BLOCK(pawl_thread_join(&first));
    wake_urgent();
}

PAWL_TASK(join_from_task, {})
{
    PAWL_AWAIT(pawl_thread_join(&first));
    count_job();
}
PAWL_END

static void spawn_joiner(void)
{
    pawl_spawn_on(urgent, join_from_task, 1);
}

static void start_another(void *is_first)
{
    pawl_thread_start(is_first ? &third : &fourth, work, NULL, is_first ? LOW : HIGH);
    do_job();
}

/* ---- Tasks in threads ---- */

PAWL_TASK_POOL(worker, 3, {})
{
    PAWL_AWAIT(pawl_yield());
    do_job();
}
PAWL_END

static void serve(void *unused PAWL_UNUSED)
{
    pawl_thread_serve(hosted);
}

static void spawn_workers(void)
{
    pawl_spawn_on(hosted, worker, HIGH);
    pawl_spawn(worker, MIDDLE);
}

static void spawn_worker(void)
{
    pawl_spawn(worker, HIGH);
}

/* ---- Slices ---- */

static volatile bool is_released;

static void spin(void *unused PAWL_UNUSED)
{
    if (CASE == ROUND_ROBIN_BEGINS) {
        pawl_threads_round_robin(pawl_us(10));
    }
    while (!is_released) {
    }
    do_job();
}

static void release(void *unused PAWL_UNUSED)
{
    if (CASE == EQUAL_WAKES_LATE) {
        PAWL_BLOCK(pawl_semaphore_acquire(&go, 1));
    }
    is_released = true;
    do_job();
}

static void set_slice(void *length_us)
{
    pawl_threads_round_robin(pawl_us((uintptr_t)length_us));
    pawl_thread_yield();
    do_job();
}

/* Returns how many jobs there are to do. */
static unsigned set_up(void)
{
    switch (CASE) {
    case HANDLER_WAKES_URGENT:
        pawl_thread_start(&first, give_way, NULL, LOW);
        wake_urgent_at_any_moment();
        return 2;
    case ALL_SEND:
        pawl_thread_start(&first, receive_both, NULL, LOW);
        pawl_thread_start(&second, send_from_thread, NULL, LOW);
        interrupt_at_any_moment(spawn_sender, 1);
        return 3;
    case EQUALS_YIELD:
        pawl_thread_start(&first, give_way, NULL, LOW);
        pawl_thread_start(&second, give_way, NULL, LOW);
        wake_urgent_at_any_moment();
        return 3;
    case JOINERS_RESTART:
        pawl_thread_start(&first, work, NULL, MIDDLE);
        pawl_thread_start(&second, join_and_restart, NULL, HIGH);
        interrupt_at_any_moment(spawn_joiner, 1);
        return 4;
    case THREADS_START_THREADS:
        pawl_thread_start(&first, start_another, &first, LOW);
        pawl_thread_start(&second, start_another, NULL, LOW);
        return 4;
    case PRIORITY_CHANGES:
        pawl_thread_start(&first, change_priority, NULL, LOW);
        pawl_thread_start(&second, work, NULL, LOW);
        wake_urgent_at_any_moment();
        return 3;
    case EXECUTOR_IN_THREAD:
        pawl_spawn_on(hosted, worker, LOW);
        pawl_thread_start(&first, serve, NULL, MIDDLE);
        pawl_thread_start(&second, work, NULL, LOW);
        interrupt_at_any_moment(spawn_workers, 1);
        return 4;
    case EQUAL_WAKES_LATE:
        pawl_threads_round_robin(pawl_us(10));
        pawl_thread_start(&second, release, NULL, LOW);
        pawl_thread_start(&first, spin, NULL, LOW);
        interrupt_at_any_moment(wake_urgent, 1);
        return 2;
    case SLICES_DISPUTED:
        pawl_thread_start(&first, set_slice, (void *)10, LOW);
        pawl_thread_start(&second, set_slice, NULL, LOW);
        return 2;
    case MAIN_BECOMES_THREAD:
        interrupt_at_any_moment(spawn_worker, 1);
        pawl_thread_start(&first, work, NULL, HIGH);
        return 2;
    case RESTART_BEFORE_OTHER_JOINER:
        pawl_thread_start(&first, work, NULL, LOW);
        pawl_thread_start(&second, join_and_restart_blocked, NULL, HIGH);
        pawl_thread_start(&third, join_and_unblock, NULL, MIDDLE);
        interrupt_at_any_moment(spawn_joiner, 1);
        return 3;
    case START_DURING_WAKE:
        pawl_thread_start(&first, start_another, NULL, LOW);
        wake_urgent_at_any_moment();
        return 3;
    case TIMEOUT_DURING_WAKE:
        pawl_thread_start(&first, time_out, NULL, LOW);
        wake_urgent_at_any_moment();
        return 2;
    default:
        pawl_threads_round_robin(pawl_us(CASE == ROUND_ROBIN ? 10 : 0));
        pawl_thread_start(&first, spin, NULL, LOW);
        pawl_thread_start(&second, release, NULL, LOW);
        wake_urgent_at_any_moment();
        return 3;
    }
}

int main(void)
{
    start_urgent_executor();
    run_jobs(set_up());
}
