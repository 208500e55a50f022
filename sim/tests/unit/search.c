/* The search on random toy programs, against a plain enumeration of their schedules. */
#include "search/search.h"

#include "support/process.h"
#include "toy.h"
#include "unit.h"

enum { UNREACHED = 99 };

/* For each trail, the fewest firings that lead to it. */
static unsigned fewest[TOY_TRAILS_MAX];

static void enumerate(unsigned first_place, unsigned firings, unsigned trail)
{
    fewest[trail] = firings < fewest[trail] ? firings : fewest[trail];
    for (unsigned place = first_place; firings < toy.firings && place < toy.length; place++) {
        enumerate(place, firings + 1, toy_fire(trail, place));
    }
}

static void make_toy(int seed)
{
    unit_seed(seed);
    toy = (toy_program){.length = 2 + unit_below(20),
                        .firings = 1 + unit_below(4),
                        .factor = 2 + unit_below(30),
                        .trails = 2 + unit_below(TOY_TRAILS_MAX - 2),
                        .bad_trail = TOY_TRAILS_MAX};
    toy_endings = process_reserve_shared(TOY_TRAILS_MAX);
    for (unsigned trail = 0; trail < TOY_TRAILS_MAX; trail++) {
        fewest[trail] = UNREACHED;
    }
    enumerate(0, 0, 0);
}

static job_order usual_order(void)
{
    return (job_order){.seed = 1,
                       .time_us = INT64_MAX,
                       .schedules = JOB_UNBOUNDED,
                       .interruptions = JOB_UNBOUNDED,
                       .stall_us = JOB_UNBOUNDED,
                       .patience = 16,
                       .workers = 1,
                       .shards = 1};
}

static const search_job *search_toy(job_order order)
{
    search_job *job = process_reserve_shared(sizeof *job);
    job->order = order;
    search_run(job);
    return job;
}

static void assert_endings_up_to(unsigned firings)
{
    for (unsigned trail = 0; trail < toy.trails; trail++) {
        ck_assert_int_eq(toy_endings[trail], fewest[trail] <= firings);
    }
}

static void pick_bad_trail(void)
{
    do {
        toy.bad_trail = unit_below(toy.trails);
    } while (fewest[toy.bad_trail] == UNREACHED);
}

START_TEST(reaches_every_ending_and_no_other)
{
    make_toy(_i);
    job_order order = usual_order();
    order.unreduced = _i % 3 == 1;
    order.workers = _i % 3 == 2 ? 2 : 1;
    const search_job *job = search_toy(order);
    ck_assert(job->progress.complete && !job->progress.left_out);
    ck_assert_uint_eq(job->progress.finding_count, 0);
    assert_endings_up_to(toy.firings);
}
END_TEST

START_TEST(keeps_to_a_bound_and_tells_if_it_cut)
{
    make_toy(_i);
    job_order order = usual_order();
    order.interruptions = unit_below(toy.firings + 1);
    const search_job *job = search_toy(order);
    ck_assert(job->progress.complete);
    ck_assert_int_eq(job->progress.left_out, order.interruptions < toy.firings);
    assert_endings_up_to((unsigned)order.interruptions);
}
END_TEST

START_TEST(shards_together_miss_nothing)
{
    make_toy(_i);
    job_order order = usual_order();
    order.shards = 2 + unit_below(3);
    for (; order.shard < order.shards; order.shard++) {
        ck_assert(search_toy(order)->progress.complete);
    }
    assert_endings_up_to(toy.firings);
}
END_TEST

START_TEST(a_finding_fails_and_has_the_fewest_interruptions)
{
    make_toy(_i);
    pick_bad_trail();
    job_order order = usual_order();
    order.mode = _i % 2 ? JOB_SAMPLE : JOB_EXHAUST;
    const search_job *job = search_toy(order);
    ck_assert_uint_eq(job->progress.finding_count, 1);
    const job_finding *found = &job->findings[0];
    ck_assert_uint_eq(found->interruptions, fewest[toy.bad_trail]);

    /* Each firing is a step too, and steps count from 1. */
    unsigned trail = 0;
    for (unsigned i = 0; i < found->move_count; i++) {
        trail = toy_fire(trail, (unsigned)job->moves[found->first_move + i].step - 1 - i);
    }
    ck_assert_uint_eq(trail, toy.bad_trail);
}
END_TEST

START_TEST(a_search_that_is_cut_is_not_complete)
{
    make_toy(_i);
    job_order order = usual_order();
    order.schedules = 1;
    ck_assert(!search_toy(order)->progress.complete);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    unit_add_property(tests, reaches_every_ending_and_no_other);
    unit_add_property(tests, keeps_to_a_bound_and_tells_if_it_cut);
    unit_add_property(tests, shards_together_miss_nothing);
    unit_add_property(tests, a_finding_fails_and_has_the_fewest_interruptions);
    unit_add_property(tests, a_search_that_is_cut_is_not_complete);
}
