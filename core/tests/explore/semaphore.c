/* No permit is lost or doubled, equals are served in order, and nobody sleeps beside permits that
   it could have. */
#include "world.h"

enum { CASES = 10 };
enum {
    HANDLER_RELEASES,
    TRIES_COMPETE,
    HANDLER_CANNOT_STEAL, /* woken-slot-stolen */
    URGENT_COMES_BACK,    /* single-waker-livelock */
    URGENT_WAITS_FOR_NO_RELEASER,
    HEAD_ABORTED,      /* cancelled-head-blocks-queue */
    HEAD_TIMES_OUT,    /* cancelled-head-blocks-queue */
    GRANTEE_ABORTED,   /* cancelled-grant-not-passed */
    GRANTEE_TIMES_OUT, /* timeout-after-acquire */
    ALL_AT_ONCE,
};

static pawl_semaphore permits;
static unsigned latest_ticket;
static uint32_t kept_by_tries[2]; /* By main, and by a handler. */

PAWL_TASK_POOL(taker, 4, {
    uint32_t count;
    unsigned ticket; /* Those that have one must be served in its order. */
    bool is_impatient, gives_back;
    PAWL_BRANCHES(2) limit;
})
{
    if (self->is_impatient) {
        PAWL_AWAIT(
            pawl_within(&self->limit, pawl_us(5), pawl_semaphore_acquire(&permits, self->count)));
        if (pawl_timed_out(&self->limit)) {
            return;
        }
    } else {
        PAWL_AWAIT(pawl_semaphore_acquire(&permits, self->count));
    }
    if (self->ticket) {
        PAWL_ASSERT(self->ticket == ++latest_ticket);
    }
    if (self->gives_back) {
        pawl_semaphore_release(&permits, self->count);
    }
}
PAWL_END

/* It runs in a gap of the release that wakes it, which must not keep the next waiter waiting. */
PAWL_TASK(front_runner, {})
{
    PAWL_AWAIT(pawl_semaphore_acquire(&permits, 1));
    PAWL_ASSERT(permits.permits == 1);
    PAWL_AWAIT(pawl_yield());
    PAWL_ASSERT(permits.permits == 0);
}
PAWL_END

PAWL_TASK(returner, {})
{
    PAWL_AWAIT(pawl_semaphore_acquire(&permits, 1));
    PAWL_AWAIT(pawl_semaphore_acquire(&permits, 1));
}
PAWL_END

PAWL_TASK(giver, { uint32_t count; })
{
    pawl_semaphore_release(&permits, self->count);
}
PAWL_END

static void release_one(void)
{
    pawl_semaphore_release(&permits, 1);
}

static void try_for_one(void)
{
    if (pawl_semaphore_try_acquire(&permits, 1)) {
        kept_by_tries[pawl_port_in_handler()]++;
    }
}

static void steal_one(void)
{
    PAWL_ASSERT(!pawl_semaphore_try_acquire(&permits, 1));
}

static void add_urgent_taker(void)
{
    release_one();
    pawl_spawn_on(urgent, taker, 1, .count = 1);
}

static void spawn_two_in_order(uint32_t first_count)
{
    pawl_spawn(taker, 1, .count = first_count, .ticket = 1);
    pawl_spawn(taker, 1, .count = 1, .ticket = 2);
}

static void set_up(void)
{
    switch (CASE) {
    case HANDLER_RELEASES:
        spawn_two_in_order(2);
        pawl_spawn(giver, 0, .count = 2);
        interrupt_at_any_moment(release_one, 1);
        break;
    case TRIES_COMPETE:
        permits.permits = 1;
        interrupt_at_any_moment(try_for_one, 1);
        try_for_one();
        break;
    case HANDLER_CANNOT_STEAL:
        spawn_two_in_order(1);
        pawl_spawn(giver, 0, .count = 2);
        interrupt_at_any_moment(steal_one, 1);
        break;
    case URGENT_COMES_BACK:
        pawl_spawn_on(urgent, returner, 1);
        spawn_two_in_order(1);
        pawl_spawn(giver, 0, .count = 3);
        interrupt_at_any_moment(release_one, 1);
        break;
    case URGENT_WAITS_FOR_NO_RELEASER:
        pawl_spawn_on(urgent, front_runner, 1);
        pawl_spawn_on(urgent, taker, 1, .count = 1);
        pawl_spawn(giver, 0, .count = 2);
        break;
    case HEAD_ABORTED:
    case HEAD_TIMES_OUT:
        permits.permits = 2;
        pawl_spawn_into(&victim, taker, 1, .count = 3, .is_impatient = CASE == HEAD_TIMES_OUT);
        spawn_two_in_order(1);
        break;
    default:
        pawl_spawn_into(&victim, taker, 1, .count = 1, .gives_back = true,
                        .is_impatient = CASE == GRANTEE_TIMES_OUT);
        pawl_spawn(taker, 1, .count = 1);
        pawl_spawn(giver, 0, .count = 1);
        break;
    }
    if (CASE == HEAD_ABORTED || CASE == GRANTEE_ABORTED) {
        abort_at_any_moment();
    }
}

/* A handler, an urgent task, a timeout and an abort, each at any moment. */
static void set_up_all_at_once(void)
{
    victim.executor = pawl_test_choose(2) ? &urgent : NULL;
    pawl_spawn_into(&victim, taker, 1, .count = 3, .gives_back = true, .is_impatient = true);
    spawn_two_in_order(1);
    pawl_spawn(giver, 0, .count = 2);
    interrupt_at_any_moment(add_urgent_taker, 1);
    abort_at_any_moment();
}

int main(void)
{
    run_case(CASE == ALL_AT_ONCE ? set_up_all_at_once : set_up);
    PAWL_ASSERT(permits.permits == 0);
    PAWL_ASSERT(kept_by_tries[0] + kept_by_tries[1] == (CASE == TRIES_COMPETE));
}
