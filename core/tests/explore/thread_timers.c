/* Threads and their tasks share one tree of timers. Whoever preempts whom, each sleeper wakes and
   none is early, and a wait with a timeout either takes effect or times out. */
#include "thread_world.h"

enum { CASES = 8, COUNTER_LINE = 3 };
enum {
    EQUALS_SLEEP,
    URGENT_SLEEPS,
    HANDLER_BEATS_TIMEOUT,
    EQUALS_CANCEL,
    TASK_ABORTED,
    ENDLESS_SLEEP,
    OTHER_CLOCK,
    MAIN_ALONE,
};

PAWL_SOFT_COUNTER(counter, .bits = 16, .hertz = 1000, .count = 0xFFFE);

static PAWL_SIGNAL(uint32_t) answer;
static pawl_semaphore go;
static pawl_clock millis;

static void nap(void *length_us)
{
    const pawl_instant deadline = pawl_after(pawl_now(), pawl_us((uintptr_t)length_us));
    PAWL_BLOCK(pawl_sleep_until(deadline));
    PAWL_ASSERT(pawl_now().us >= deadline.us);
    do_job();
}

static void nap_by_clock(void *end)
{
    PAWL_BLOCK(pawl_clock_sleep_until((pawl_tick){&millis, (uintptr_t)end}));
    PAWL_ASSERT(pawl_clock_now(&millis).count >= (uintptr_t)end);
    do_job();
}

static void nap_when_woken(void *length_us)
{
    PAWL_BLOCK(pawl_semaphore_acquire(&go, 1));
    nap(length_us);
}

static void wake(void)
{
    pawl_semaphore_release(&go, 1);
}

static void give_answer(void)
{
    pawl_signal_set(&answer, 42);
    count_job();
}

static void await_answer(void *unused PAWL_UNUSED)
{
    PAWL_BRANCHES(2) race;
    uint32_t received = 0;
    PAWL_BLOCK(pawl_within(&race, pawl_us(10), pawl_signal_wait(&answer, &received)));
    PAWL_ASSERT(received == (pawl_timed_out(&race) ? 0 : 42));
    if (pawl_timed_out(&race)) {
        PAWL_BLOCK(pawl_signal_wait(&answer, &received));
    }
    do_job();
}

static void answer_and_nap(void *length_us)
{
    give_answer();
    nap(length_us);
}

static void nap_and_abort(void *length_us)
{
    nap(length_us);
    abort_victim();
}

/* It sets no alarm, which would make up for one that is lost. */
PAWL_TASK(endless_sleeper, {})
{
    PAWL_AWAIT(pawl_sleep_until((pawl_instant){PAWL_NEVER_US}));
}
PAWL_END

PAWL_TASK(sleeper, {})
{
    PAWL_AWAIT(pawl_sleep(pawl_us(7)));
}
PAWL_END

/* Returns how many jobs there are to do. */
static unsigned set_up(void)
{
    switch (CASE) {
    case EQUALS_SLEEP:
        pawl_spawn(sleeper, LOW);
        pawl_thread_start(&first, nap, (void *)10, LOW);
        pawl_thread_start(&second, nap, (void *)5, LOW);
        return 2;
    case URGENT_SLEEPS:
        pawl_thread_start(&first, nap, (void *)10, LOW);
        pawl_thread_start(&second, nap, (void *)5, MIDDLE);
        pawl_thread_start(&third, nap_when_woken, (void *)7, HIGH);
        interrupt_at_any_moment(wake, 1);
        return 3;
    case HANDLER_BEATS_TIMEOUT:
        pawl_thread_start(&first, await_answer, NULL, MIDDLE);
        pawl_thread_start(&second, nap, (void *)5, LOW);
        interrupt_at_any_moment(give_answer, 1);
        return 3;
    case EQUALS_CANCEL:
        pawl_thread_start(&first, await_answer, NULL, LOW);
        pawl_thread_start(&second, answer_and_nap, (void *)5, LOW);
        return 3;
    case TASK_ABORTED:
        pawl_spawn_into(&victim, sleeper, LOW);
        pawl_thread_start(&first, nap, (void *)5, HIGH);
        abort_at_any_moment();
        return 1;
    case ENDLESS_SLEEP:
        pawl_spawn_into(&victim, endless_sleeper, LOW);
        pawl_thread_start(&first, nap_and_abort, (void *)5, HIGH);
        return 1;
    case OTHER_CLOCK:
        millis = pawl_soft_counter_attach(counter, COUNTER_LINE, 1);
        pawl_clock_acquire(&millis);
        pawl_thread_start(&first, nap_by_clock, (void *)3, LOW);
        pawl_thread_start(&second, nap_by_clock, (void *)2, LOW);
        return 2;
    default:
        pawl_spawn(sleeper, LOW);
        interrupt_at_any_moment(give_answer, 1);
        await_answer(NULL);
        return 2;
    }
}

int main(void)
{
    run_jobs(set_up());
}
