/* The exhaustive search: passes that allow more and more interruptions. A pass is complete if it
   left no schedule out, and if nothing that it learnt about sharing would have added a stop to it.
 */
#include "pass.h"
#include "workers.h"

enum {
    DEPTH_MAX = 8000,
    FIRST_DEPTH = 32,
    /* Starting workers costs about as much as this many stops. */
    STOPS_WORTH_SHARING = 5000,
    /* A pass that proves so much longer than the last is begun again, by workers. */
    STOPS_ALONE_MAX = 50000,
    SHRINKING_STOPS = 4000000,
    SMALL_SEARCH_STOPS = 4000,
    SMALL_THREAD_SEARCH_STOPS = 20000,
    /* What may be spent on more preemptions than were asked for. */
    SPARE_STOPS = 200000,
    /* What may be spent on moments, with each number of interruptions up to the most. */
    MOMENT_STOPS = 100000,
    MOMENT_STEPS = 20000000,
    MOMENT_INTERRUPTIONS_MAX = 3,
    MOMENT_GROWTH = 4,
    /* One more preemption costs at least so many times as much. */
    PREEMPTION_GROWTH = 3,
    /* Once a pass costs less than so many times the last, the end is near, and one with no bound
       is tried for so many times the cost. */
    LEAP_GROWTH = 6,
    LEAP_COST = 12,
};

static void work_on_pass(unsigned worker __attribute__((unused)))
{
    schedule_rewind();
    if (pass.is_shared || pass.is_sharded) {
        pass_follow_part();
    } else {
        pass_follow();
    }
    __atomic_add_fetch(&search.shared->stops, pass.stops, __ATOMIC_RELAXED);
}

typedef enum { PASS_SOUND, PASS_SURPRISED, PASS_BROKEN_OFF } pass_outcome;

static pass_outcome run_pass(void)
{
    const unsigned workers = pass.is_shared ? (unsigned)search.job->order.workers : 1;
    const uint64_t surprises = subject_surprises();
    seen_reset(seen_count() * (pass.is_shared ? 8 : 1), pass.is_shared);
    pass.lessons = search.shared->lessons;
    pass.stops = search.shared->stops = 0;
    search.shared->runs = 0;
    search.shared->left_out = search.shared->too_deep = false;
    search.shared->omitted.withheld = pass.has_cycle = false;
    workers_run(workers, work_on_pass);
    if (!pass_goes_on()) {
        return PASS_BROKEN_OFF;
    }
    return surprises == subject_surprises() ? PASS_SOUND : PASS_SURPRISED;
}

/* While each pass costs 2.5 times the one before, all the earlier ones cost less than the last.
   Once the cost levels off, the bound grows faster. */
static void raise_bounds(uint64_t stops_before)
{
    const uint64_t limit = search.job->order.interruptions;
    const bool levels_off = 2 * search.shared->stops < 5 * stops_before;
    pass.bound = levels_off && pass.bound ? 2 * pass.bound : pass.bound + 1;
    pass.bound = pass.bound < limit ? pass.bound : limit;
    pass.bound = pass.bound < INT32_MAX ? pass.bound : INT32_MAX;
    pass.depth_bound = 2 * pass.depth_bound < DEPTH_MAX ? 2 * pass.depth_bound : DEPTH_MAX;
}

/* Says which bounds cut the pass, which has completed the search. */
static void conclude(void)
{
    search_job *job = search.job;
    job->progress.complete = true;
    job->progress.left_out = search.shared->left_out;
    job->progress.withheld = search.shared->omitted.withheld;
    job->progress.preemptions = search.rules.preemptions;
}

/* Runs passes until one is sound, within the stops that are left. */
static bool pass_cheaply(void)
{
    pass_outcome outcome;
    do {
        outcome = run_pass();
        pass.stops_bound -= pass.stops < pass.stops_bound ? pass.stops : pass.stops_bound;
    } while (outcome == PASS_SURPRISED);
    return outcome == PASS_SOUND && !search.shared->too_deep;
}

/* Most tests are so small that one pass with no bound is the quickest. It also learns much for the
   passes that follow if it is cut short, and what it finds is shrunk all the same. */
static bool exhaust_at_once(void)
{
    pass.bound = INT32_MAX;
    pass.depth_bound = DEPTH_MAX;
    pass.stops_bound = subject.has_threads ? SMALL_THREAD_SEARCH_STOPS : SMALL_SEARCH_STOPS;
    search.rules.preemptions = search_most_preemptions();
    return pass_cheaply();
}

/* The search is complete already, and stays so wherever this breaks off. */
static void allow_more_preemptions(void)
{
    const uint64_t limit = search.job->order.interruptions;
    pass.bound = limit < INT32_MAX ? limit : INT32_MAX;
    pass.depth_bound = DEPTH_MAX;
    pass.stops_bound = SPARE_STOPS;
    pass.is_shared = false;
    while (search.job->progress.withheld && PREEMPTION_GROWTH * pass.stops < pass.stops_bound) {
        search.rules.preemptions++;
        if (!pass_cheaply()) {
            return;
        }
        conclude();
    }
}

/* Returns into how many parts it has cut each sleep. */
static uint32_t try_finer_moments(void)
{
    uint32_t parts = 1;
    pass.stops_bound = MOMENT_STOPS;
    search.steps = 0;
    do {
        search.rules.moment_parts = parts * MOMENT_GROWTH;
        search.shared->omitted.has_coarse_moments = false;
        if (!pass_cheaply()) {
            break;
        }
        parts = search.rules.moment_parts;
    } while (search.shared->omitted.has_coarse_moments && parts < MOMENT_PARTS_MAX &&
             search.steps < MOMENT_STEPS);
    return parts;
}

/* Like more preemptions, this only adds to a complete search. */
static void try_moments(void)
{
    search_job *job = search.job;
    pass.depth_bound = DEPTH_MAX;
    pass.is_shared = pass.is_sharded = false;
    search.rules.preemptions = job->order.preemptions;
    for (pass.bound = 1;
         pass.bound <= MOMENT_INTERRUPTIONS_MAX && pass.bound <= job->order.interruptions;
         pass.bound++) {
        const uint32_t parts = try_finer_moments();
        job->progress.moments = pass.bound == 1 ? parts - 1 : job->progress.moments;
        if (!search_goes_on() || !search.shared->left_out) {
            break;
        }
    }
    if (findings_failure()) {
        job->progress.covered = 1;
    }
}

static bool may_share(void)
{
    return search.job->order.workers > 1 && !search.shared->needs_one_worker;
}

/* It saves all the passes in between, each of which would repeat the one before. */
static bool leap(void)
{
    const pass_state before = pass;
    pass.bound = INT32_MAX;
    pass.depth_bound = DEPTH_MAX;
    pass.stops_bound = LEAP_COST * search.shared->stops;
    const bool is_complete = pass_cheaply();
    pass.bound = before.bound;
    pass.depth_bound = before.depth_bound;
    return is_complete;
}

static void conclude_and_go_further(void)
{
    conclude();
    if (search.job->order.may_preempt_more && !search.job->order.is_brief && !pass.is_sharded) {
        allow_more_preemptions();
    }
}

/* Triples are not shrunk, so each must be met in its simplest schedule first. */
static bool may_skip_bounds(void)
{
    const job_order *order = &search.job->order;
    return !order->atomicity && order->shards == 1 && order->interruptions == JOB_UNBOUNDED;
}

static void exhaust_within_bounds(void)
{
    search_job *job = search.job;
    if (may_skip_bounds() && exhaust_at_once()) {
        conclude();
        return;
    }
    job->progress.preemptions = search.rules.preemptions = job->order.preemptions;
    pass.bound = 0;
    pass.depth_bound = FIRST_DEPTH;
    pass.is_sharded = job->order.shards > 1;
    bool may_leap = may_skip_bounds();
    for (uint64_t stops_before = 0; search_goes_on();) {
        pass.is_shared &= may_share();
        pass.stops_bound = may_share() && !pass.is_shared ? STOPS_ALONE_MAX : UINT64_MAX;
        const pass_outcome outcome = run_pass();
        if (outcome == PASS_BROKEN_OFF) {
            pass.is_shared |= pass.stops > pass.stops_bound;
            continue;
        }
        const bool is_last = !search.shared->left_out ||
                             (pass.bound == job->order.interruptions && !search.shared->too_deep);
        if (outcome == PASS_SOUND && !search.shared->too_deep) {
            job->progress.covered = pass.bound + 1;
            job->progress.withheld = search.shared->omitted.withheld;
        }
        if (outcome == PASS_SOUND && is_last) {
            conclude_and_go_further();
            return;
        }
        if (search.shared->too_deep && pass.depth_bound == DEPTH_MAX) {
            job->progress.overflowed = true;
            return;
        }
        const bool slows = pass.bound > 1 && search.shared->stops < LEAP_GROWTH * stops_before;
        if (!is_last) {
            raise_bounds(stops_before);
        }
        stops_before = search.shared->stops;
        pass.is_shared = stops_before >= STOPS_WORTH_SHARING && may_share();
        if (may_leap && slows) {
            may_leap = false;
            if (leap()) {
                conclude_and_go_further();
                return;
            }
        }
    }
}

void exhaust(void)
{
    const search_job *job = search.job;
    exhaust_within_bounds();
    if (!job->order.is_brief && job->progress.complete && job->progress.reads_clock &&
        job->progress.has_moments && search_goes_on()) {
        try_moments();
    }
}

void exhaust_below_failure(uint64_t cleared)
{
    search_job *job = search.job;
    pass.bound = pass.is_sharded ? 0 : cleared;
    pass.depth_bound = DEPTH_MAX;
    pass.stops_bound = SHRINKING_STOPS;
    pass.is_shared = pass.is_sharded = false;
    while (pass.bound < findings_failure()->interruptions) {
        const uint64_t interruptions = findings_failure()->interruptions;
        search.shared->must_end = false;
        const pass_outcome outcome = run_pass();
        if (findings_failure()->interruptions == interruptions &&
            (search.shared->must_end || pass.stops > pass.stops_bound || search.shared->too_deep)) {
            return;
        }
        pass.stops_bound -= pass.stops < pass.stops_bound ? pass.stops : pass.stops_bound;
        pass.bound += outcome == PASS_SOUND;
    }
    job->progress.is_fewest = true;
}
