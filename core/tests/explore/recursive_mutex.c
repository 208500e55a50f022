/* One task at a time is inside, at any depth, and whatever is cancelled gives up its own holds and
   no others. */
#include "world.h"

enum { CASES = 7 };
enum {
    URGENT_RIVAL,     /* inherit-dropped-early, by the inner unlock */
    URGENT_TIMES_OUT, /* timeout-after-acquire */
    HANDLER_TRIES,
    INNER_TIMES_OUT,
    HOLDER_ABORTED,
    WAITER_ABORTED, /* cancelled-grant-not-passed */
    ALL_AT_ONCE,
};

static pawl_recursive_mutex bus;
static const void *volatile occupant;

static void vacate(void *expected)
{
    PAWL_ASSERT(occupant == expected);
    occupant = NULL;
}

static void check_outermost_hold(const pawl_task *holder)
{
    const uint32_t state = pawl_critical_enter();
    const pawl_waiter *first = bus.outermost.waiters.queue.first;
    PAWL_ASSERT(bus.outermost.holder == holder && bus.inner_holds == 0);
    PAWL_ASSERT(!first || holder->waiter.priority >= first->priority);
    pawl_critical_exit(state);
}

PAWL_ASYNC(transfer, { pawl_recursive_hold hold; })
{
    PAWL_AWAIT(pawl_recursive_mutex_lock(&bus, &self->hold));
    PAWL_AWAIT(pawl_yield());
    pawl_recursive_mutex_unlock(&bus, &self->hold);
}
PAWL_END

PAWL_TASK_POOL(user, 3, {
    bool is_impatient;
    pawl_recursive_hold hold;
    pawl_cleanup leave;
    transfer_frame call;
    PAWL_BRANCHES(2) limit;
})
{
    if (self->is_impatient) {
        PAWL_AWAIT(
            pawl_within(&self->limit, pawl_us(5), pawl_recursive_mutex_lock(&bus, &self->hold)));
        if (pawl_timed_out(&self->limit)) {
            return;
        }
    } else {
        PAWL_AWAIT(pawl_recursive_mutex_lock(&bus, &self->hold));
    }
    PAWL_ASSERT(!occupant);
    occupant = self;
    pawl_defer(&self->leave, vacate, self);
    if (CASE == INNER_TIMES_OUT) {
        PAWL_AWAIT(pawl_within(&self->limit, pawl_us(5), pawl_call(transfer, &self->call)));
    } else {
        PAWL_AWAIT(pawl_call(transfer, &self->call));
    }
    check_outermost_hold(pawl_self);
    pawl_cleanup_run(&self->leave);
    pawl_recursive_mutex_unlock(&bus, &self->hold);
}
PAWL_END

/* It holds nothing else, so a rival's wait changes the very link that its inner hold does. */
PAWL_TASK(plain_user, { pawl_recursive_hold outer, inner; })
{
    PAWL_AWAIT(pawl_recursive_mutex_lock(&bus, &self->outer));
    PAWL_ASSERT(pawl_recursive_mutex_try_lock(&bus, &self->inner));
    pawl_recursive_mutex_unlock(&bus, &self->inner);
    check_outermost_hold(pawl_self);
    pawl_recursive_mutex_unlock(&bus, &self->outer);
}
PAWL_END

static void handler(void)
{
    pawl_recursive_hold hold = {0};
    if (CASE != HANDLER_TRIES) {
        pawl_spawn_on(urgent, user, 1, .is_impatient = CASE == URGENT_TIMES_OUT);
    } else if (pawl_recursive_mutex_try_lock(&bus, &hold)) {
        PAWL_ASSERT(!occupant);
        pawl_recursive_mutex_unlock(&bus, &hold);
    }
}

static void set_up(void)
{
    if (CASE == URGENT_RIVAL || CASE == URGENT_TIMES_OUT) {
        pawl_spawn(plain_user, 1);
    } else {
        if (CASE == WAITER_ABORTED) {
            pawl_spawn(user, 1);
        }
        pawl_spawn_into(&victim, user, 1);
        pawl_spawn(user, 1);
    }
    if (CASE <= HANDLER_TRIES) {
        interrupt_at_any_moment(handler, 1);
    } else if (CASE != INNER_TIMES_OUT) {
        abort_at_any_moment();
    }
}

/* A handler, an urgent task, a timeout and an abort, each at any moment. */
static void set_up_all_at_once(void)
{
    victim.executor = pawl_test_choose(2) ? &urgent : NULL;
    pawl_spawn(user, 1);
    pawl_spawn_into(&victim, user, 1, .is_impatient = true);
    interrupt_at_any_moment(handler, 1);
    abort_at_any_moment();
}

int main(void)
{
    run_case(CASE == ALL_AT_ONCE ? set_up_all_at_once : set_up);
    PAWL_ASSERT(!occupant && !bus.outermost.holder && !bus.inner_holds);
}
