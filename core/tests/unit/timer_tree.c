#include "timer_tree.h"
#include "unit.h"

enum { WAITERS = 1000 };

/* The model: waiters arrive in the order of this array. */
static pawl_waiter waiters[WAITERS];
static bool is_sleeping[WAITERS];

static void insert(pawl_waiter **root, size_t index, uint64_t deadline_us, uint32_t rank)
{
    waiters[index].deadline_us = deadline_us;
    waiters[index].rank = rank;
    is_sleeping[index] = true;
    pawl_timer_tree_insert(root, &waiters[index]);
}

static pawl_waiter *model_pop(void)
{
    pawl_waiter *first = NULL;
    for (size_t i = 0; i < WAITERS; i++) {
        if (is_sleeping[i] && (!first || waiters[i].deadline_us < first->deadline_us)) {
            first = &waiters[i];
        }
    }
    if (first) {
        is_sleeping[first - waiters] = false;
    }
    return first;
}

static void pop_and_compare(pawl_waiter **root)
{
    pawl_waiter **link = pawl_timer_tree_earliest(root);
    ck_assert_ptr_eq(*link, model_pop());
    pawl_timer_tree_remove_earliest(link);
}

static unsigned depth_of(const pawl_waiter *node)
{
    if (!node) {
        return 0;
    }
    const unsigned earlier = depth_of(node->earlier);
    const unsigned later = depth_of(node->later);
    return 1 + (earlier > later ? earlier : later);
}

START_TEST(pops_by_deadline_then_arrival)
{
    static const uint64_t bases_us[] = {0, UINT32_MAX - 10, UINT64_MAX - 19};
    unit_seed(_i);
    const unsigned ranks = 1U << unit_below(17); /* With few, equal ranks are common. */
    pawl_waiter *root = NULL;
    for (size_t i = 0; i < 300; i++) {
        const uint64_t base_us = bases_us[unit_below(3)];
        const uint64_t deadline_us = base_us + unit_below(20);
        insert(&root, i, deadline_us, unit_below(ranks));
        if (unit_below(3) == 0) {
            pop_and_compare(&root);
        }
    }
    while (root) {
        pop_and_compare(&root);
    }
    ck_assert_ptr_null(model_pop());
}
END_TEST

/* Falling, equal and rising deadlines each turn a plain search tree into a list. */
START_TEST(stays_shallow_on_sorted_deadlines)
{
    unit_seed(_i);
    const int slope = _i % 3 - 1;
    pawl_waiter *root = NULL;
    for (int i = 0; i < WAITERS; i++) {
        insert(&root, (size_t)i, WAITERS + (int64_t)slope * i, unit_below(UINT16_MAX));
    }
    ck_assert_uint_le(depth_of(root), 32);
}
END_TEST

/* The tasks of a pool lie at equal distances, and often sleep in that order. */
START_TEST(stays_shallow_for_any_stride)
{
    enum { STRIDE_MAX = 4096 };
    static _Alignas(pawl_waiter) char pool[(WAITERS + 1) * STRIDE_MAX];
    const int slope = _i - 1;
    for (size_t stride = sizeof(pawl_waiter); stride <= STRIDE_MAX; stride += sizeof(void *)) {
        pawl_waiter *root = NULL;
        for (int i = 0; i < WAITERS; i++) {
            pawl_waiter *waiter = (pawl_waiter *)&pool[(size_t)i * stride];
            waiter->deadline_us = WAITERS + (int64_t)slope * i;
            waiter->rank = pawl_timer_tree_rank(waiter);
            pawl_timer_tree_insert(&root, waiter);
        }
        ck_assert_msg(depth_of(root) <= 44, "%u deep at a stride of %zu", depth_of(root), stride);
    }
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, stays_shallow_for_any_stride, 0, 3);
    unit_add_property(tests, pops_by_deadline_then_arrival);
    unit_add_property(tests, stays_shallow_on_sorted_deadlines);
}
