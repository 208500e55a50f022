#include "unit.h"

#include <pawl/driver/queue.h>

enum { WAITERS = 24 };

/* The model: when each waiter arrived, or 0 if it is not queued. */
static pawl_waiter waiters[WAITERS];
static unsigned arrivals[WAITERS];

static pawl_waiter *model_pop(void)
{
    int first = -1;
    for (int i = 0; i < WAITERS; i++) {
        if (arrivals[i] &&
            (first < 0 || waiters[i].priority > waiters[first].priority ||
             (waiters[i].priority == waiters[first].priority && arrivals[i] < arrivals[first]))) {
            first = i;
        }
    }
    if (first < 0) {
        return NULL;
    }
    arrivals[first] = 0;
    return &waiters[first];
}

static void expect_to_drain(pawl_queue *queue)
{
    for (pawl_waiter *expected; (expected = model_pop());) {
        ck_assert_ptr_eq(pawl_queue_pop(queue), expected);
    }
    ck_assert_ptr_null(queue->first);
}

START_TEST(zero_is_an_empty_queue)
{
    pawl_queue queue = {0};
    ck_assert_ptr_null(pawl_queue_pop(&queue));
}
END_TEST

START_TEST(pops_by_priority_then_arrival)
{
    unit_seed(_i);
    const unsigned priorities = 1 + unit_below(8);
    pawl_queue queue = {0};
    for (unsigned turn = 1; turn <= 500; turn++) {
        const unsigned i = unit_below(WAITERS);
        if (arrivals[i]) {
            ck_assert_ptr_eq(pawl_queue_pop(&queue), model_pop());
        } else {
            arrivals[i] = turn;
            waiters[i].priority = (uint8_t)unit_below(priorities);
            pawl_queue_push(&queue, &waiters[i]);
        }
    }
    expect_to_drain(&queue);
}
END_TEST

START_TEST(push_first_and_rotate_move_among_equals)
{
    enum { TURNS = 500 };
    unit_seed(_i);
    const unsigned priorities = 1 + unit_below(8);
    pawl_queue queue = {0};
    for (unsigned turn = 1; turn <= TURNS; turn++) {
        const unsigned i = unit_below(WAITERS);
        if (!arrivals[i]) {
            const bool goes_first = unit_below(2);
            arrivals[i] = goes_first ? TURNS + 1 - turn : TURNS + turn;
            waiters[i].priority = (uint8_t)unit_below(priorities);
            if (goes_first) {
                pawl_queue_push_first(&queue, &waiters[i]);
            } else {
                pawl_queue_push(&queue, &waiters[i]);
            }
        } else if (queue.first && unit_below(2)) {
            arrivals[model_pop() - waiters] = TURNS + turn;
            pawl_queue_rotate(&queue);
        } else if (unit_below(2)) {
            ck_assert_ptr_eq(pawl_queue_pop(&queue), model_pop());
        } else {
            arrivals[i] = 0;
            ck_assert(pawl_queue_remove(&queue, &waiters[i]));
        }
    }
    expect_to_drain(&queue);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, zero_is_an_empty_queue);
    unit_add_property(tests, pops_by_priority_then_arrival);
    unit_add_property(tests, push_first_and_rotate_move_among_equals);
}
