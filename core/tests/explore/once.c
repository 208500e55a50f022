/* The initialisation succeeds once, is never run twice at a time, and nobody goes on before it. */
#include "world.h"

enum { CASES = 8 };
enum {
    URGENT_USER,
    URGENT_OVERTAKES, /* It begins and finishes in the middle of another's begin. */
    URGENT_TIMES_OUT, /* timeout-after-acquire */
    TRIES_COMPETE,
    INITIALISER_ABORTED,
    INITIALISER_TIMES_OUT,
    HEIR_ABORTED, /* cancelled-grant-not-passed */
    ALL_AT_ONCE,
};

static pawl_once radio;
static volatile bool is_initialising;
static volatile unsigned successes;

static void start_work(void)
{
    PAWL_ASSERT(!is_initialising && !successes);
    is_initialising = true;
}

static void stop_work(void *unused PAWL_UNUSED)
{
    is_initialising = false;
}

PAWL_ASYNC(make_sure, {
    bool fails;
    pawl_cleanup stop;
})
{
    PAWL_AWAIT(pawl_once_begin(&radio));
    if (pawl_outcome() == PAWL_ONCE_INITIALISE) {
        start_work();
        pawl_defer(&self->stop, stop_work, NULL);
        if (CASE != URGENT_OVERTAKES) {
            PAWL_AWAIT(pawl_yield());
        }
        pawl_cleanup_run(&self->stop);
        if (self->fails) {
            pawl_once_abandon(&radio);
            return;
        }
        successes++;
        pawl_once_finish(&radio);
    }
    PAWL_ASSERT(successes == 1 && pawl_once_is_done(&radio));
}
PAWL_END

PAWL_TASK_POOL(user, 3, {
    bool fails, is_impatient, comes_back;
    make_sure_frame call;
    PAWL_BRANCHES(2) limit;
})
{
    if (self->is_impatient) {
        PAWL_AWAIT(pawl_within(&self->limit, pawl_us(5), pawl_call(make_sure, &self->call)));
    } else {
        PAWL_AWAIT(pawl_call(make_sure, &self->call, .fails = self->fails));
    }
    if (self->comes_back) {
        PAWL_AWAIT(pawl_once_begin(&radio));
        PAWL_ASSERT(pawl_outcome() == PAWL_ONCE_DONE);
    }
    PAWL_ASSERT(pawl_self->waiter.priority == pawl_base_priority(&pawl_self->waiter));
}
PAWL_END

static void try_to_initialise(void)
{
    if (pawl_once_try_begin(&radio)) {
        start_work();
        stop_work(NULL);
        successes++;
        pawl_once_finish(&radio);
    }
}

static void spawn_urgent_user(void)
{
    pawl_spawn_on(urgent, user, 1, .is_impatient = CASE == URGENT_TIMES_OUT,
                  .comes_back = CASE == URGENT_USER);
}

static void set_up(void)
{
    if (CASE == HEIR_ABORTED) {
        pawl_spawn(user, 1, .fails = true);
    }
    if (CASE == URGENT_USER || CASE >= INITIALISER_ABORTED) {
        pawl_spawn_into(&victim, user, 1, .is_impatient = CASE == INITIALISER_TIMES_OUT);
    }
    pawl_spawn(user, 1);
    if (CASE <= URGENT_TIMES_OUT) {
        interrupt_at_any_moment(spawn_urgent_user, 1);
    } else if (CASE == TRIES_COMPETE) {
        interrupt_at_any_moment(try_to_initialise, 1);
        try_to_initialise();
    } else if (CASE != INITIALISER_TIMES_OUT) {
        abort_at_any_moment();
    }
}

/* A handler, an urgent task, a timeout and an abort, each at any moment. */
static void set_up_all_at_once(void)
{
    victim.executor = pawl_test_choose(2) ? &urgent : NULL;
    pawl_spawn_into(&victim, user, 1, .is_impatient = true);
    pawl_spawn(user, 1);
    interrupt_at_any_moment(spawn_urgent_user, 1);
    abort_at_any_moment();
}

int main(void)
{
    run_case(CASE == ALL_AT_ONCE ? set_up_all_at_once : set_up);
    PAWL_ASSERT(successes == 1 && !radio.turn.holder);
}
