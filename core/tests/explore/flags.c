/* Each flag that is set goes to one taker, the first in line, also when a set is preempted. */
#include "world.h"

enum { CASES = 9 };
enum {
    HANDLER_COMPLETES_ALL, /* check-then-register */
    SET_WHILE_HANDLED,     /* reasons-zeroed-after-callback */
    SET_DURING_SET,
    TRY_DURING_SET, /* woken-slot-stolen */
    WAIT_DURING_SET,
    TRIES_COMPETE,
    TAKER_ABORTED,   /* cancelled-grant-not-passed */
    TAKER_TIMES_OUT, /* timeout-after-acquire */
    ALL_AT_ONCE,
};

enum { RED = 1, GREEN = 2 };

static pawl_flags flags;
static unsigned latest_ticket;
static volatile unsigned reasons;
static uint32_t taken_by_tries[2]; /* By main, and by a handler. */

#define wait_for(taker) pawl_flags_wait_all(&flags, (taker)->mask, &(taker)->result)

PAWL_TASK_POOL(taker, 3, {
    uint32_t mask, then_sets;
    unsigned ticket; /* Those that have one must be served in its order. */
    bool is_impatient;
    pawl_flags_result result;
    PAWL_BRANCHES(2) limit;
})
{
    if (self->is_impatient) {
        PAWL_AWAIT(pawl_within(&self->limit, pawl_us(5), wait_for(self)));
        if (pawl_timed_out(&self->limit)) {
            PAWL_ASSERT(self->result.taken == 0);
            return;
        }
    } else {
        PAWL_AWAIT(wait_for(self));
    }
    PAWL_ASSERT(self->result.taken == self->mask);
    if (self->ticket) {
        PAWL_ASSERT(self->ticket == ++latest_ticket);
    }
    if (self->then_sets) {
        pawl_flags_set(&flags, self->then_sets);
    }
}
PAWL_END

PAWL_TASK(setter, { uint32_t mask; })
{
    pawl_flags_set(&flags, self->mask);
}
PAWL_END

PAWL_TASK(listener, { pawl_flags_result result; })
{
    do {
        PAWL_AWAIT(pawl_flags_wait_any(&flags, RED | GREEN, &self->result));
    } while (reasons < 2);
    pawl_flags_try_any(&flags, RED);
}
PAWL_END

static void try_for_red(void)
{
    taken_by_tries[pawl_port_in_handler()] = pawl_flags_try_any(&flags, RED);
}

static void handler(void)
{
    switch (CASE) {
    case SET_WHILE_HANDLED:
        reasons++;
        pawl_flags_set(&flags, RED);
        break;
    case TRY_DURING_SET:
    case TRIES_COMPETE:
        try_for_red();
        break;
    case WAIT_DURING_SET:
        pawl_spawn_on(urgent, taker, 1, .mask = RED, .ticket = 2, .then_sets = GREEN);
        break;
    default:
        pawl_flags_set(&flags, GREEN);
    }
}

static void set_up(void)
{
    switch (CASE) {
    case HANDLER_COMPLETES_ALL:
        pawl_spawn(taker, 1, .mask = RED | GREEN);
        break;
    case SET_WHILE_HANDLED:
        pawl_spawn(listener, 1);
        break;
    case SET_DURING_SET:
        pawl_spawn(taker, 1, .mask = GREEN, .ticket = 1, .then_sets = GREEN);
        pawl_spawn(taker, 1, .mask = GREEN, .ticket = 2);
        pawl_spawn(taker, 1, .mask = RED);
        break;
    case TRY_DURING_SET:
        pawl_spawn(taker, 1, .mask = GREEN);
        pawl_spawn(taker, 1, .mask = RED, .then_sets = GREEN);
        break;
    case WAIT_DURING_SET:
        pawl_spawn_on(urgent, taker, 1, .mask = GREEN);
        pawl_spawn_on(urgent, taker, 1, .mask = RED, .ticket = 1, .then_sets = RED);
        break;
    case TRIES_COMPETE:
        pawl_flags_set(&flags, RED);
        break;
    default:
        pawl_spawn_into(&victim, taker, 1, .mask = RED, .then_sets = RED,
                        .is_impatient = CASE == TAKER_TIMES_OUT);
        pawl_spawn(taker, 1, .mask = RED);
    }
    if (CASE != SET_WHILE_HANDLED && CASE != TRIES_COMPETE) {
        pawl_spawn(setter, 0, .mask = RED);
    }
    if (CASE <= TRIES_COMPETE) {
        interrupt_at_any_moment(handler, CASE == SET_WHILE_HANDLED ? 2 : 1);
    } else if (CASE == TAKER_ABORTED) {
        abort_at_any_moment();
    }
    if (CASE == TRIES_COMPETE) {
        try_for_red();
    }
}

/* A handler, an urgent task, a timeout and an abort, each at any moment. */
static void set_up_all_at_once(void)
{
    victim.executor = pawl_test_choose(2) ? &urgent : NULL;
    pawl_spawn_into(&victim, taker, 1, .mask = RED | GREEN, .then_sets = RED | GREEN,
                    .is_impatient = true);
    pawl_spawn(taker, 1, .mask = GREEN, .ticket = 1, .then_sets = GREEN);
    pawl_spawn(taker, 1, .mask = RED | GREEN, .ticket = 2);
    pawl_spawn(setter, 0, .mask = RED);
    interrupt_at_any_moment(handler, 1);
    abort_at_any_moment();
}

int main(void)
{
    run_case(CASE == ALL_AT_ONCE ? set_up_all_at_once : set_up);
    PAWL_ASSERT(pawl_flags_peek(&flags) == 0);
    PAWL_ASSERT(taken_by_tries[0] + taken_by_tries[1] == (CASE == TRIES_COMPETE ? RED : 0));
}
