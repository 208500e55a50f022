/* The exhaustive search: passes that allow more and more interruptions. A pass is complete if it
   left no schedule out, and if nothing that it learnt about sharing would have added a stop to it.
 */
#include "pass.h"
#include "sharing.h"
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
};

static void work_on_pass(unsigned worker __attribute__((unused)))
{
    pawl_search_rewind();
    if (pawl_pass.is_shared || pawl_pass.is_sharded) {
        pawl_pass_follow_part();
    } else {
        pawl_pass_follow();
    }
    __atomic_add_fetch(&pawl_search.news->stops, pawl_pass.stops, __ATOMIC_RELAXED);
}

typedef enum { PASS_SOUND, PASS_SURPRISED, PASS_BROKEN_OFF } pass_outcome;

static pass_outcome run_pass(void)
{
    const unsigned workers = pawl_pass.is_shared ? (unsigned)pawl_job_in_hand->order.workers : 1;
    const uint64_t surprises = pawl_sharing_surprises();
    pawl_seen_reset(pawl_seen_count() * (pawl_pass.is_shared ? 8 : 1), pawl_pass.is_shared);
    pawl_pass.lessons = pawl_search.news->lessons;
    pawl_pass.stops = pawl_search.news->stops = 0;
    pawl_search.news->stretches = 0;
    pawl_search.news->left_out = pawl_search.news->too_deep = false;
    pawl_search.news->withheld = pawl_pass.has_cycle = false;
    pawl_workers_run(workers, work_on_pass);
    if (!pawl_pass_goes_on()) {
        return PASS_BROKEN_OFF;
    }
    return surprises == pawl_sharing_surprises() ? PASS_SOUND : PASS_SURPRISED;
}

/* While each pass costs 2.5 times the one before, all the earlier ones cost less than the last.
   Once the cost levels off, the bound grows faster. */
static void raise_bounds(uint64_t stops_before)
{
    const uint64_t limit = pawl_job_in_hand->order.interruptions;
    const bool levels_off = 2 * pawl_search.news->stops < 5 * stops_before;
    pawl_pass.bound = levels_off && pawl_pass.bound ? 2 * pawl_pass.bound : pawl_pass.bound + 1;
    pawl_pass.bound = pawl_pass.bound < limit ? pawl_pass.bound : limit;
    pawl_pass.bound = pawl_pass.bound < INT32_MAX ? pawl_pass.bound : INT32_MAX;
    pawl_pass.depth_bound =
        2 * pawl_pass.depth_bound < DEPTH_MAX ? 2 * pawl_pass.depth_bound : DEPTH_MAX;
}

/* Says which bounds cut the pass, which has completed the search. */
static void conclude(void)
{
    pawl_job *job = pawl_job_in_hand;
    job->news.complete = true;
    job->news.left_out = pawl_search.news->left_out;
    job->news.withheld = pawl_search.news->withheld;
    job->news.preemptions = pawl_machine.preemptions_allowed;
}

/* Runs passes until one is sound, within the stops that are left. */
static bool pass_cheaply(void)
{
    pass_outcome outcome;
    do {
        outcome = run_pass();
        pawl_pass.stops_bound -=
            pawl_pass.stops < pawl_pass.stops_bound ? pawl_pass.stops : pawl_pass.stops_bound;
    } while (outcome == PASS_SURPRISED);
    return outcome == PASS_SOUND && !pawl_search.news->too_deep;
}

/* Most tests are so small that one pass with no bound is the quickest. It also learns much for the
   passes that follow if it is cut short, and what it finds is shrunk all the same. */
static bool exhaust_at_once(void)
{
    pawl_pass.bound = INT32_MAX;
    pawl_pass.depth_bound = DEPTH_MAX;
    pawl_pass.stops_bound =
        pawl_machine.course.among_threads.preempts ? SMALL_THREAD_SEARCH_STOPS : SMALL_SEARCH_STOPS;
    pawl_machine.preemptions_allowed = pawl_search_most_preemptions();
    return pass_cheaply();
}

/* The search is complete already, and stays so wherever this breaks off. */
static void allow_more_preemptions(void)
{
    const uint64_t limit = pawl_job_in_hand->order.interruptions;
    pawl_pass.bound = limit < INT32_MAX ? limit : INT32_MAX;
    pawl_pass.depth_bound = DEPTH_MAX;
    pawl_pass.stops_bound = SPARE_STOPS;
    pawl_pass.is_shared = false;
    while (pawl_job_in_hand->news.withheld) {
        pawl_machine.preemptions_allowed++;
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
    pawl_pass.stops_bound = MOMENT_STOPS;
    pawl_search.steps = 0;
    do {
        pawl_moments.parts = parts * MOMENT_GROWTH;
        pawl_moments.are_coarse = false;
        if (!pass_cheaply()) {
            break;
        }
        parts = pawl_moments.parts;
    } while (pawl_moments.are_coarse && parts < PAWL_MOMENT_PARTS_MAX &&
             pawl_search.steps < MOMENT_STEPS);
    return parts;
}

/* Like more preemptions, this only adds to a complete search. */
static void try_moments(void)
{
    pawl_job *job = pawl_job_in_hand;
    pawl_pass.depth_bound = DEPTH_MAX;
    pawl_pass.is_shared = pawl_pass.is_sharded = false;
    pawl_machine.preemptions_allowed = job->order.preemptions;
    for (pawl_pass.bound = 1;
         pawl_pass.bound <= MOMENT_INTERRUPTIONS_MAX && pawl_pass.bound <= job->order.interruptions;
         pawl_pass.bound++) {
        const uint32_t parts = try_finer_moments();
        job->news.moments = pawl_pass.bound == 1 ? parts - 1 : job->news.moments;
        if (!pawl_search_goes_on() || !pawl_search.news->left_out) {
            break;
        }
    }
    if (pawl_findings_failure()) {
        job->news.covered = 1;
    }
}

static bool may_share(void)
{
    return pawl_job_in_hand->order.workers > 1 && !pawl_search.news->needs_one_worker;
}

static void exhaust_within_bounds(void)
{
    pawl_job *job = pawl_job_in_hand;
    /* Triples are not shrunk, so each must be met in its simplest schedule first. */
    if (!job->order.atomicity && job->order.shards == 1 &&
        job->order.interruptions == PAWL_JOB_UNBOUNDED && exhaust_at_once()) {
        conclude();
        return;
    }
    job->news.preemptions = pawl_machine.preemptions_allowed = job->order.preemptions;
    pawl_pass.bound = 0;
    pawl_pass.depth_bound = FIRST_DEPTH;
    pawl_pass.is_sharded = job->order.shards > 1;
    for (uint64_t stops_before = 0; pawl_search_goes_on();) {
        pawl_pass.is_shared &= may_share();
        pawl_pass.stops_bound = may_share() && !pawl_pass.is_shared ? STOPS_ALONE_MAX : UINT64_MAX;
        const pass_outcome outcome = run_pass();
        if (outcome == PASS_BROKEN_OFF) {
            pawl_pass.is_shared |= pawl_pass.stops > pawl_pass.stops_bound;
            continue;
        }
        const bool is_last =
            !pawl_search.news->left_out ||
            (pawl_pass.bound == job->order.interruptions && !pawl_search.news->too_deep);
        if (outcome == PASS_SOUND && !pawl_search.news->too_deep) {
            job->news.covered = pawl_pass.bound + 1;
            job->news.withheld = pawl_search.news->withheld;
        }
        if (outcome == PASS_SOUND && is_last) {
            conclude();
            if (job->order.may_preempt_more && !pawl_pass.is_sharded) {
                allow_more_preemptions();
            }
            return;
        }
        if (pawl_search.news->too_deep && pawl_pass.depth_bound == DEPTH_MAX) {
            job->news.overflowed = true;
            return;
        }
        if (!is_last) {
            raise_bounds(stops_before);
        }
        stops_before = pawl_search.news->stops;
        pawl_pass.is_shared = stops_before >= STOPS_WORTH_SHARING;
    }
}

void pawl_exhaust(void)
{
    const pawl_job *job = pawl_job_in_hand;
    exhaust_within_bounds();
    if (job->news.complete && job->news.reads_clock && job->news.has_moments &&
        pawl_search_goes_on()) {
        try_moments();
    }
}

void pawl_exhaust_below_failure(uint64_t cleared)
{
    pawl_job *job = pawl_job_in_hand;
    pawl_pass.bound = pawl_pass.is_sharded ? 0 : cleared;
    pawl_pass.depth_bound = DEPTH_MAX;
    pawl_pass.stops_bound = SHRINKING_STOPS;
    pawl_pass.is_shared = pawl_pass.is_sharded = false;
    while (pawl_pass.bound < pawl_findings_failure()->interruptions) {
        const uint64_t interruptions = pawl_findings_failure()->interruptions;
        pawl_search.news->must_end = false;
        const pass_outcome outcome = run_pass();
        if (pawl_findings_failure()->interruptions == interruptions &&
            (pawl_search.news->must_end || pawl_pass.stops > pawl_pass.stops_bound ||
             pawl_search.news->too_deep)) {
            return;
        }
        pawl_pass.stops_bound -=
            pawl_pass.stops < pawl_pass.stops_bound ? pawl_pass.stops : pawl_pass.stops_bound;
        pawl_pass.bound += outcome == PASS_SOUND;
    }
    job->news.is_fewest = true;
}
