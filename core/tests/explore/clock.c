/* One counter's timers, edited from every kind of context at once: no sleep is lost or early, a
   stopped callback is not called, and the counter stops when the last timer has gone. */
#include "thread_world.h"

enum { CASES = 10, COUNTER_LINE = 3 };
enum {
    TWO_EXECUTORS,
    URGENT_COUNTER,
    TIMEOUT,
    ABORTED,
    CALLBACK_MOVED,
    CANCELS_COLLIDE,
    URGENT_CANCEL,
    EQUAL_THREADS_CANCEL,
    EQUAL_THREADS_MOVE,
    URGENT_THREAD,
};

PAWL_SOFT_COUNTER(counter, .bits = 16, .hertz = 1000, .count = 0xFFFE);

static pawl_clock millis;
static PAWL_SIGNAL(bool) event;
static unsigned calls, stops;

PAWL_TASK_POOL(sleeper, 3, { uint64_t end; })
{
    PAWL_AWAIT(pawl_clock_sleep_until((pawl_tick){&millis, self->end}));
    PAWL_ASSERT(pawl_clock_now(&millis).count >= self->end);
}
PAWL_END

PAWL_TASK(listener, { PAWL_BRANCHES(2) race; })
{
    PAWL_AWAIT(pawl_select(&self->race, pawl_signal_wait(&event, NULL),
                           pawl_clock_sleep_until((pawl_tick){&millis, 3})));
    PAWL_ASSERT(!pawl_timed_out(&self->race) || pawl_clock_now(&millis).count >= 3);
}
PAWL_END

static void count_call(pawl_clock_callback *callback __attribute__((unused)))
{
    calls++;
}

static pawl_clock_callback timer = {.clock = &millis, .function = count_call};

static void set_timer(void)
{
    pawl_clock_callback_at(&timer, (pawl_tick){&millis, 3});
}

/* Those below the timer in the tree are lost if it is inserted twice. */
static pawl_clock_callback bystanders[3];

static void set_bystanders(void)
{
    for (unsigned i = 0; i < 3; i++) {
        bystanders[i] = (pawl_clock_callback){.clock = &millis, .function = count_call};
        pawl_clock_callback_at(&bystanders[i], (pawl_tick){&millis, 3});
    }
}

static void stop_timer(void)
{
    stops += pawl_clock_callback_stop(&timer);
}

static void spawn_urgent_sleeper(void)
{
    pawl_spawn_on(urgent, sleeper, 1, .end = 2);
}

static void wake(void)
{
    pawl_signal_set(&event, true);
}

static void stop_in_thread(void *callback)
{
    const bool was_set = pawl_clock_callback_stop(callback);
    __atomic_fetch_add(&stops, was_set, __ATOMIC_RELAXED);
}

static void move_in_thread(void *end)
{
    pawl_clock_callback_at(&timer, (pawl_tick){&millis, (uintptr_t)end});
}

static void sleep_when_woken(void *unused PAWL_UNUSED)
{
    PAWL_BLOCK(pawl_signal_wait(&event, NULL));
    PAWL_BLOCK(pawl_clock_sleep_until((pawl_tick){&millis, 2}));
    PAWL_ASSERT(pawl_clock_now(&millis).count >= 2);
}

static void disturb(void)
{
    switch (CASE) {
    case EQUAL_THREADS_CANCEL:
        set_bystanders();
        pawl_thread_start(&first, stop_in_thread, &bystanders[0], LOW);
        pawl_thread_start(&second, stop_in_thread, &bystanders[2], LOW);
        break;
    case EQUAL_THREADS_MOVE:
        set_timer();
        set_bystanders();
        pawl_thread_start(&first, move_in_thread, (void *)2, LOW);
        pawl_thread_start(&second, move_in_thread, (void *)3, LOW);
        break;
    case URGENT_THREAD:
        pawl_thread_start(&third, sleep_when_woken, NULL, HIGH);
        interrupt_at_any_moment(wake, 1);
        break;
    case TIMEOUT:
        pawl_spawn(listener, 1);
        interrupt_at_any_moment(wake, 1);
        break;
    case ABORTED:
        pawl_spawn_into(&victim, sleeper, 1, .end = 3);
        abort_at_any_moment();
        break;
    case CALLBACK_MOVED:
        set_timer();
        set_bystanders();
        interrupt_at_any_moment(set_timer, 1);
        set_timer();
        break;
    case CANCELS_COLLIDE:
        set_timer();
        pawl_spawn_into(&victim, sleeper, 2, .end = 3);
        interrupt_at_any_moment(stop_timer, 1);
        break;
    case URGENT_CANCEL:
        pawl_spawn_on(urgent, listener, 1);
        interrupt_at_any_moment(wake, 1);
        break;
    default:
        interrupt_at_any_moment(spawn_urgent_sleeper, 1);
    }
}

PAWL_TASK(aborter, {})
{
    pawl_abort(&victim);
}
PAWL_END

int main(void)
{
    start_urgent_executor();
    millis = pawl_soft_counter_attach(counter, COUNTER_LINE, CASE == URGENT_COUNTER ? 5 : 1);
    pawl_clock_acquire(&millis);
    pawl_spawn(sleeper, 1, .end = 3);
    disturb();
    if (CASE == CANCELS_COLLIDE) {
        pawl_spawn(aborter, 0);
    }
    pawl_run();

    pawl_irq_disable(DEVICE_LINE);
    pawl_run();
    stop_timer();
    PAWL_ASSERT(CASE != CANCELS_COLLIDE || calls + stops == 1);
    PAWL_ASSERT(CASE != EQUAL_THREADS_CANCEL || calls + stops == 3);
    PAWL_ASSERT((CASE != CALLBACK_MOVED && CASE != EQUAL_THREADS_MOVE) || calls + stops >= 4);
    pawl_clock_release(&millis);
    PAWL_ASSERT(!counter.counter.is_running && !counter.counter.timers.root);
}
