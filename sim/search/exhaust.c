/* The exhaustive search: passes that allow more and more interruptions, until one leaves no
   schedule out. */
#include "pass.h"

#include <glib.h>

enum {
    FIRST_DEPTH = 32,
    /* Starting workers costs about as much as this many stops. */
    STOPS_WORTH_SHARING = 5000,
    /* A pass that proves so much longer than the last is begun again, by workers. */
    STOPS_ALONE_MAX = 50000,
    /* Workers divide schedules, so a few long ones are no use to them. */
    SCHEDULES_WORTH_SHARING = 64,
    SCOUTED_CHOICES = 100, /* Between two waits. With more, it may be going round in circles. */
    TICKS_AT_ONCE = 8,
    GLANCING_WORK = 10000000,
    GLANCED_INTERRUPTIONS = 2,
    SHRINKING_STOPS = 4000000,
    SMALL_SEARCH_STOPS = 4000,
    SMALL_THREAD_SEARCH_STOPS = 20000,
    /* Once a pass costs less than so many times the last, the end is near, and one with no bound
       is tried for so many times the cost. */
    LEAP_GROWTH = 6,
    LEAP_COST = 12,
    MISHAP_WORK = 600000000,
};

/* While each pass costs 2.5 times the one before, all the earlier ones cost less than the last.
   Once the cost levels off, the bound grows faster. */
static void raise_bounds(uint64_t stops_before)
{
    const uint64_t limit = search.job->order.interruptions;
    const bool levels_off = 2 * search.shared->stops < 5 * stops_before;
    pass.bound = levels_off && pass.bound ? 2 * pass.bound : pass.bound + 1;
    pass.bound = pass.bound < limit ? pass.bound : limit;
    pass.bound = pass.bound < INT32_MAX ? pass.bound : INT32_MAX;
    pass.depth_bound =
        2 * pass.depth_bound < PASS_DEPTH_MAX ? 2 * pass.depth_bound : PASS_DEPTH_MAX;
}

/* Most tests are so small that one pass with no bound is the quickest. It also learns much for the
   passes that follow if it is cut short, and what it finds is shrunk all the same. */
static bool exhaust_at_once(void)
{
    pass.bound = INT32_MAX;
    pass.depth_bound = PASS_DEPTH_MAX;
    pass.stops_bound = subject.has_threads ? SMALL_THREAD_SEARCH_STOPS : SMALL_SEARCH_STOPS;
    /* A tick that never stops has room for a preemption at each of a long schedule's waits. */
    search.rules.preemptions =
        search.job->order.glances
            ? MIN(search_most_preemptions(), MAX(search_least_preemptions(), TICKS_AT_ONCE))
            : search_most_preemptions();
    return pass_until_sound();
}

static bool may_share(void)
{
    return search.job->order.workers > 1 && !search.shared->needs_one_worker;
}

static bool is_worth_sharing(void)
{
    return may_share() && search.job->progress.schedules >= SCHEDULES_WORTH_SHARING;
}

/* It saves all the passes in between, each of which would repeat the one before. */
static bool leap(uint64_t stops)
{
    const pass_state before = pass;
    pass.bound = INT32_MAX;
    pass.depth_bound = PASS_DEPTH_MAX;
    pass.stops_bound = LEAP_COST * stops;
    const bool is_complete = pass_until_sound();
    pass.bound = before.bound;
    pass.depth_bound = before.depth_bound;
    return is_complete;
}

/* Triples are not shrunk, so each must be met in its simplest schedule first. */
static bool may_skip_bounds(void)
{
    const job_order *order = &search.job->order;
    return !order->atomicity && order->shards == 1 && order->interruptions == JOB_UNBOUNDED;
}

/* The plainest schedule shows how long the firmware runs. This is the quickest way along it. */
static void scout(void)
{
    schedule_rewind();
    schedule_run_quietly();
    uint64_t waits = 0, choices = 0;
    for (move_offer offer;
         search_goes_on() && choices < SCOUTED_CHOICES && schedule_reach_choice();) {
        choices = waits == subject.waits ? choices + 1 : 0;
        waits = subject.waits;
        subject_offer(&offer);
        schedule_take(offered_move(&offer, 0), false);
    }
}

/* It takes long to learn that firmware never ends. Meanwhile this looks for a failure as if that
   were known, and proves nothing. */
static void glance(void)
{
    job_lifetime *lifetime = &search.job->progress.lifetime;
    const bool waited_for_ever = lifetime->waits_for_ever;
    lifetime->waits_for_ever = true;
    search.shared->ending = ENDING_NEVER;
    search.work_bound = subject_work + GLANCING_WORK;
    search.rules.preemptions = search_least_preemptions();
    pass.stops_bound = UINT64_MAX;
    for (pass.bound = 1; pass.bound <= GLANCED_INTERRUPTIONS && pass_until_sound(); pass.bound++) {
    }
    search.work_bound = UINT64_MAX;
    if (!findings_failure()) {
        lifetime->waits_for_ever = waited_for_ever;
        search.shared->ending =
            search.shared->ending == ENDING_NEVER ? ENDING_UNKNOWN : search.shared->ending;
    }
}

static void exhaust_by_bounds(void)
{
    search_job *job = search.job;
    pass.bound = 0;
    pass.depth_bound = FIRST_DEPTH;
    pass.is_sharded = job->order.shards > 1;
    bool may_leap = may_skip_bounds();
    for (uint64_t stops_before = 0; search_goes_on();) {
        job->progress.preemptions = search.rules.preemptions = search_least_preemptions();
        pass.is_shared &= may_share();
        pass.stops_bound = may_share() && !pass.is_shared && (pass.bound || is_worth_sharing())
                               ? STOPS_ALONE_MAX
                               : UINT64_MAX;
        const pass_outcome outcome = pass_run();
        if (outcome == PASS_BROKEN_OFF) {
            pass.is_shared |= pass.stops > pass.stops_bound;
            continue;
        }
        const bool is_last = !search.shared->left_out ||
                             (pass.bound == job->order.interruptions && !search.shared->too_deep);
        if (outcome == PASS_SOUND && !search.shared->too_deep) {
            job->progress.covered = pass.bound + 1;
            job->progress.withheld = search.shared->omitted.withheld;
            schedule_note_horizon();
        }
        if (outcome == PASS_SOUND && is_last) {
            pass_conclude();
            return;
        }
        if (search.shared->too_deep && pass.depth_bound == PASS_DEPTH_MAX) {
            job->progress.overflowed = true;
            return;
        }
        const bool slows = pass.bound > 1 && search.shared->stops < LEAP_GROWTH * stops_before;
        if (!is_last) {
            raise_bounds(stops_before);
        }
        stops_before = search.shared->stops;
        pass.is_shared = stops_before >= STOPS_WORTH_SHARING && is_worth_sharing();
        if (may_leap && slows) {
            may_leap = false;
            if (leap(stops_before)) {
                pass_conclude();
                return;
            }
        }
    }
}

/* A second build has about as many states as the first. */
static bool leap_as_before(void)
{
    const uint64_t stops = search.job->order.known_stops;
    search.rules.preemptions = search_least_preemptions();
    pass.is_shared = stops >= STOPS_WORTH_SHARING && may_share();
    const bool is_complete = stops && leap(stops);
    pass.is_shared = false;
    return is_complete;
}

/* A power cut or a fault is followed to the scenario's end, so to try each costs the square of its
   length. Those of one instant mostly end alike, and count once. */
static bool has_many_mishaps(void)
{
    const uint64_t first_work = subject_work;
    uint64_t count = 0, counted_us = 0, of_instant = 0;
    schedule_rewind();
    search.rules.point_filter = NO_POINTS;
    search.rules.listens = true;
    search.rules.preemptions = 0;
    for (move_offer offer; search_goes_on() && schedule_reach_step();) {
        subject_offer(&offer);
        of_instant = counted_us == subject_time_us() ? of_instant : 0;
        counted_us = subject_time_us();
        for (uint32_t i = 0, here = 0; i < offer.count && !offer.is_choice; i++) {
            here += move_is_mishap(offered_move(&offer, i).kind);
            count += here > of_instant;
            of_instant = MAX(of_instant, here);
        }
        schedule_take(offered_move(&offer, 0), false);
    }
    const job_order *order = &search.job->order;
    const uint64_t most = MAX(MISHAP_WORK, order->effort);
    return count * (subject_work - first_work) / 2 > most / (order->is_brief ? SHARE_OF_BRIEF : 1);
}

static void exhaust_within_bounds(void)
{
    const job_order *order = &search.job->order;
    if (subject.has_steps && order->may_preempt_more && !order->unreduced) {
        search.job->progress.has_many_mishaps = search.rules.bounds_mishaps = has_many_mishaps();
    }
    const job_lifetime *lifetime = &search.job->progress.lifetime;
    if (may_skip_bounds() && !lifetime->waits_for_ever && exhaust_at_once()) {
        pass_conclude();
        return;
    }
    if (search.job->order.glances && may_skip_bounds() && !subject.has_steps &&
        search.shared->ending == ENDING_UNKNOWN && search_goes_on()) {
        glance();
    }
    if (!subject.has_steps && !lifetime->waits_for_ever) {
        scout();
    }
    if (lifetime->waits_for_ever && search_goes_on()) {
        if (may_skip_bounds() && cycles_close()) {
            return;
        }
        scout();
    }
    if (may_skip_bounds() && leap_as_before()) {
        pass_conclude();
    } else {
        exhaust_by_bounds();
    }
}

/* A scenario's search is not complete before each stimulus has met each place in the code. */
static void sweep_scenario(void)
{
    job_progress *progress = &search.job->progress;
    const bool is_large = progress->withheld && search.job->order.workers > 1;
    progress->is_sweeping = true;
    sweep(0, is_large ? (unsigned)search.job->order.workers : 1);
    progress->complete = search_goes_on() || search.job->progress.finding_count;
    progress->is_sweeping = !progress->complete;
}

void exhaust(void)
{
    const search_job *job = search.job;
    exhaust_within_bounds();
    const bool has_branched = job->progress.schedules >= SCHEDULES_WORTH_SHARING;
    search.job->progress.stops = has_branched ? search.shared->stops : 0;
    if (job->progress.complete && subject.has_steps) {
        sweep_scenario();
    }
    if (job->progress.complete && search_goes_on()) {
        widen();
    }
}

void exhaust_below_failure(uint64_t cleared)
{
    search_job *job = search.job;
    pass.bound = pass.is_sharded ? 0 : cleared;
    pass.depth_bound = PASS_DEPTH_MAX;
    pass.stops_bound = SHRINKING_STOPS;
    pass.is_shared = pass.is_sharded = false;
    while (pass.bound < findings_failure()->interruptions) {
        const uint64_t interruptions = findings_failure()->interruptions;
        search.shared->must_end = false;
        const pass_outcome outcome = pass_run();
        if (findings_failure()->interruptions == interruptions &&
            (!search_goes_on() || pass.stops > pass.stops_bound || search.shared->too_deep)) {
            return;
        }
        pass.stops_bound -= pass.stops < pass.stops_bound ? pass.stops : pass.stops_bound;
        pass.bound += outcome == PASS_SOUND;
    }
    job->progress.is_fewest = !job->progress.lifetime.waits_for_ever; /* Beyond the horizon too. */
}
