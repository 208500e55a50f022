/* Edits of a shared tree, preempted in their gaps by other edits. */
#include "unit.h"
#include <pawl/detail/shared_timer_edits.h>

#include <pawl/port/port.h>

#include <string.h>

enum { TIMERS = 60, EDITS = 600, NESTING_MAX = 3 };

static pawl_shared_timers timers;
static pawl_waiter waiters[TIMERS];

/* The model. An edit counts from when it begins. */
static struct {
    uint64_t deadline;
    unsigned arrival; /* 0 if it is not set. */
    bool is_in_hand;
} model[TIMERS];

static unsigned arrivals, nesting, preemptions;

static pawl_waiter *model_first(void)
{
    int first = -1;
    for (int i = 0; i < TIMERS; i++) {
        if (model[i].arrival && (first < 0 || model[i].deadline < model[first].deadline ||
                                 (model[i].deadline == model[first].deadline &&
                                  model[i].arrival < model[first].arrival))) {
            first = i;
        }
    }
    return first < 0 ? NULL : &waiters[first];
}

/* Its owner uses its words for something else at once. */
static void reuse(pawl_waiter *waiter)
{
    memset(waiter, 0xA5, sizeof *waiter);
}

static void pop(void)
{
    pawl_waiter *first = pawl_shared_timers_first(&timers);
    ck_assert_ptr_eq(first, model_first());
    if (first) {
        pawl_shared_timers_remove_first(&timers);
        model[first - waiters].arrival = 0;
        reuse(first);
    }
    pawl_shared_timers_settle(&timers, 0);
}

static void edit(void)
{
    pawl_shared_timers_settle(&timers, 0);
    const unsigned index = unit_below(TIMERS);
    if (model[index].is_in_hand || unit_below(6) == 0) {
        pop();
        return;
    }
    const bool inserts = !model[index].arrival && unit_below(8);
    model[index].is_in_hand = true;
    model[index].arrival = inserts ? ++arrivals : 0;
    if (inserts) {
        model[index].deadline = UINT32_MAX - 3 + (uint64_t)unit_below(8);
        pawl_shared_timers_insert(&timers, &waiters[index], model[index].deadline);
    } else {
        pawl_shared_timers_remove(&timers, &waiters[index]);
    }
    pawl_shared_timers_settle(&timers, 0);
    if (!inserts) {
        reuse(&waiters[index]);
    }
    model[index].is_in_hand = false;
}

/* The port: every gap calls this. */
pawl_sim_core pawl_sim = {.interrupt_due = true};

void pawl_sim_take_interrupts(void)
{
    if (nesting < NESTING_MAX && unit_below(12) == 0) {
        nesting++;
        preemptions++;
        edit();
        nesting--;
    }
}

START_TEST(preempted_edits_keep_the_order_of_deadline_and_arrival)
{
    unit_seed(_i);
    for (unsigned turn = 0; turn < EDITS; turn++) {
        edit();
    }
    nesting = NESTING_MAX;
    while (timers.root) {
        pop();
    }
    ck_assert_ptr_null(model_first());
    ck_assert_uint_gt(preemptions, EDITS / 4);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    unit_add_property(tests, preempted_edits_keep_the_order_of_deadline_and_arrival);
}
