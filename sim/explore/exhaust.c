/* The exhaustive search: passes, each depth first, that allow more and more interruptions.

   At a stop the other moves are followed first and the plainest last, so snapshots nest only as
   deep as a schedule has moves. A pass is complete if it left no schedule out, and if nothing that
   it learnt about sharing would have added a stop to it. */
#include "search.h"
#include "seen.h"
#include "sharing.h"
#include "traps.h"
#include "workers.h"

enum {
    DEPTH_MAX = 8000,
    FIRST_DEPTH = 32,
    /* Code that nothing can disturb is looked up at a few stops, in ever longer intervals. */
    FIRST_QUIET_STEPS = 32,
    LOOKS_IN_A_ROW = 3,
    /* Before branching at every turn of a long loop, see whether it ends. */
    STOPS_BEFORE_SCOUTING = 1 << 14,
    SHARD_STEPS = 8,
    /* Starting workers costs about as much as this many stops. */
    STOPS_WORTH_SHARING = 5000,
    SHRINKING_STOPS = 4000000,
    SMALL_SEARCH_STOPS = 4000,
    SMALL_THREAD_SEARCH_STOPS = 20000,
    /* What may be spent on more preemptions than were asked for. */
    SPARE_STOPS = 200000,
};

static struct {
    uint64_t bound; /* On interruptions. */
    unsigned depth_bound;
    uint64_t lessons;
    uint64_t stops, stops_bound;
    bool is_shared;
    bool is_sharded;
    bool has_cycle; /* Some schedule has come back to a state of its own. */
} pass;

/* A run of code that nothing disturbs. If it comes to a state twice, it is a loop that waits. */
typedef struct stretch {
    uint32_t name;
    const struct stretch *outer; /* The one that this branches from. */
    size_t schedule_length;
    uint64_t waits;
    uint64_t stops;
    uint64_t quiet_steps;
    unsigned looks_left;
} stretch;

static stretch new_stretch(const stretch *outer)
{
    pawl_machine.quiet_until = 0;
    return (stretch){.name = __atomic_add_fetch(&pawl_search.news->stretches, 1, __ATOMIC_RELAXED),
                     .outer = outer,
                     .schedule_length = pawl_search.schedule.length,
                     .waits = pawl_machine.course.waits,
                     .quiet_steps = FIRST_QUIET_STEPS};
}

static bool pass_goes_on(void)
{
    return pawl_search_goes_on() && pass.lessons == pawl_search.news->lessons &&
           ++pass.stops <= pass.stops_bound && !(pass.is_shared && pawl_seen_is_cramped());
}

static uint32_t allowance(void)
{
    return (uint32_t)(pass.bound - pawl_search.schedule.interruptions);
}

static bool can_afford(const pawl_offer *offer, unsigned depth)
{
    if (offer->count < 2) {
        return false;
    }
    if (depth < pass.depth_bound && (offer->is_free || allowance())) {
        return true;
    }
    pawl_search.news->left_out = true;
    if (offer->is_free || allowance()) {
        pawl_search.news->too_deep = true;
    }
    return false;
}

typedef enum { STATE_NEW, STATE_SEARCHED, STATE_BRANCHED, STATE_REPEATS } familiarity;

static uint16_t left_of(uint64_t bound, uint64_t spent)
{
    return bound < UINT16_MAX ? (uint16_t)(bound - spent) : UINT16_MAX;
}

/* If no schedule has been left out, a state was searched in full however it was reached. */
static bool reaches_further(pawl_allowance now, pawl_allowance before)
{
    const pawl_search_news *news = pawl_search.news;
    return (now.interruptions > before.interruptions && (news->left_out || pass.is_shared)) ||
           (now.preemptions > before.preemptions && (news->withheld || pass.is_shared));
}

static bool descends_from(const stretch *run, uint32_t name)
{
    while (run && run->name > name) {
        run = run->outer;
    }
    return run && run->name == name;
}

static familiarity look_up(const stretch *run)
{
    if (pawl_job_in_hand->order.unreduced) {
        return STATE_NEW;
    }
    const pawl_seen_state visit = {
        pawl_machine_digest(),
        run->name,
        {left_of(pass.bound, pawl_search.schedule.interruptions),
         left_of(pawl_machine.preemptions_allowed, pawl_machine.course.preemptions)}};
    pawl_seen_state *earlier = pawl_seen_visit(visit);
    if (!earlier) {
        return STATE_NEW;
    }
    if (earlier->stretch == run->name && pawl_machine.stop <= PAWL_STOP_LINES) {
        return STATE_REPEATS;
    }
    if (reaches_further(visit.allowance, earlier->allowance)) {
        earlier->stretch = visit.stretch;
        earlier->allowance = visit.allowance;
        return STATE_NEW;
    }
    /* Two stretches in one loop must not each leave it to the other, so the older goes on. They are
       two workers', or rotations have led from one to the other. An entry that is still being
       filled in has none. */
    pass.has_cycle |= pawl_machine.course.has_rotated && descends_from(run, earlier->stretch);
    if ((pass.is_shared || pass.has_cycle) && pawl_machine.stop <= PAWL_STOP_LINES &&
        earlier->stretch - 1 >= run->name) {
        earlier->stretch = run->name;
        return STATE_BRANCHED;
    }
    pawl_traps_note_end(earlier->stretch);
    return STATE_SEARCHED;
}

/* For a stop with nothing to choose. The machine need not stop again until the next look, except to
   offer a move that can be afforded, or the first that cannot. */
static bool is_time_to_look(stretch *run)
{
    const uint64_t step = pawl_machine.course.steps;
    pawl_machine.listens = allowance() || !pawl_search.news->left_out;
    if (step < pawl_machine.quiet_until) {
        return false;
    }
    if (run->looks_left) {
        run->looks_left--;
        return true;
    }
    /* On a grid, so that schedules which have become alike look at the same places. */
    pawl_machine.quiet_until = (step / run->quiet_steps + 2) * run->quiet_steps;
    run->quiet_steps *= 2;
    run->looks_left = LOOKS_IN_A_ROW;
    return false;
}

static void scout(void)
{
    pawl_snapshot here;
    pawl_machine_save(&here);
    pawl_machine.quiet_until = UINT64_MAX;
    pawl_machine.listens = false;
    if (pawl_machine_run(PAWL_MOVE_NONE, 0) == PAWL_STOP_OVERWORK) {
        pawl_search_reach_choice();
    }
    pawl_machine.quiet_until = 0;
    pawl_machine_restore(&here);
    pawl_machine_drop(&here);
}

static void follow(const stretch *outer, unsigned depth);

/* Follows every `stride`th move from `first` on, and comes back. */
static void branch(const pawl_offer *offer, uint64_t first, uint64_t stride, const stretch *run,
                   unsigned depth)
{
    const size_t length = pawl_search.schedule.length;
    const unsigned interruptions = pawl_search.schedule.interruptions;
    pawl_snapshot here;
    pawl_machine_save(&here);
    for (uint64_t i = first; i < offer->count && pass_goes_on(); i += stride) {
        pawl_machine.quiet_until = 0;
        pawl_search_take(pawl_offered(offer, (uint32_t)i), !offer->is_free);
        follow(run, depth + 1);
        pawl_machine_restore(&here);
        pawl_search.schedule.length = length;
        pawl_search.schedule.interruptions = interruptions;
    }
    pawl_machine_drop(&here);
    pawl_machine.quiet_until = 0;
}

/* Returns false if the schedule is over. */
static bool reach_offer(stretch *run, pawl_offer *offer)
{
    if (!pass_goes_on() || !pawl_search_reach_choice()) {
        pawl_traps_note_end(PAWL_TRAP_EXIT);
        return false;
    }
    if (run->schedule_length != pawl_search.schedule.length ||
        run->waits != pawl_machine.course.waits) {
        *run = new_stretch(run->outer);
    }
    pawl_moves_offer(offer, pawl_search_is_patient());
    return true;
}

static void follow_to_end(const stretch *outer, unsigned depth, pawl_trap *trap)
{
    stretch run = new_stretch(outer);
    for (pawl_offer offer; reach_offer(&run, &offer);) {
        const bool branches = can_afford(&offer, depth);
        const bool is_race = pawl_machine.stop <= PAWL_STOP_LINES;
        const familiarity state =
            branches || !is_race || is_time_to_look(&run) ? look_up(&run) : STATE_NEW;
        if (state == STATE_SEARCHED) {
            pawl_search_count_schedule();
            return;
        }
        if (pawl_machine.stop == PAWL_STOP_CHOICE) {
            pawl_traps_note_choice(trap, run.name);
        }
        if (state == STATE_REPEATS && pawl_moves_can_end_loop()) {
            pawl_machine.quiet_until = 0;
            pawl_search_take_wait();
            continue;
        }
        if (state == STATE_REPEATS) {
            /* The machine's own probe makes the finding, as it will in the replay. */
            pawl_machine.quiet_until = UINT64_MAX;
            pawl_machine.listens = false;
        } else if (branches && state == STATE_NEW) {
            if (is_race && ++run.stops == STOPS_BEFORE_SCOUTING) {
                scout();
            }
            branch(&offer, 1, 1, &run, depth);
        }
        if (!is_race) {
            pawl_machine.quiet_until = 0;
        }
        if (pawl_machine.stop == PAWL_STOP_CHOICE) {
            run = new_stretch(outer);
        }
        pawl_search_take(pawl_offered(&offer, 0), false);
    }
}

/* Workers' stretches are named in no order, and what a pass leaves out may be the way out. */
static void follow(const stretch *outer, unsigned depth)
{
    pawl_trap trap = {0};
    follow_to_end(outer, depth, &trap);
    if (pawl_traps_close(&trap) && !pass.is_shared && !pawl_search.news->left_out &&
        !pawl_moves_can_end_loop()) {
        pawl_search_run_out();
    }
}

/* ---- Dividing a pass ----

   Shards and workers all follow the plainest schedule, the trunk, and divide its branches. Workers
   take whichever are still free. Shards cannot agree on where the stops are, as each learns only
   from its own schedules; so they divide the steps, and a stop serves all since the one before. */

typedef struct {
    uint64_t landmarks;     /* Waits so far. */
    uint64_t landmark_step; /* Counting from the last of them, since spins vary in length. */
    uint64_t served_step;
} trunk;

static bool serves_own_steps(const trunk *place)
{
    const pawl_job *job = pawl_job_in_hand;
    const uint64_t first = (place->served_step + 1 - place->landmark_step) / SHARD_STEPS;
    const uint64_t last = (pawl_machine.course.steps - place->landmark_step) / SHARD_STEPS;
    const uint64_t shards = job->order.shards;
    return (job->order.shard + shards - (first + place->landmarks) % shards) % shards <=
           last - first;
}

static void branch_from_trunk(const pawl_offer *offer, const trunk *place)
{
    const pawl_job *job = pawl_job_in_hand;
    const uint64_t shards = pass.is_sharded ? job->order.shards : 1;
    if (pass.is_sharded && !offer->is_choice && !serves_own_steps(place)) {
        return;
    }
    const uint64_t stride = offer->is_choice ? shards : 1;
    const uint64_t first = 1 + (job->order.shard + place->landmarks) % stride;
    const uint64_t digest = pawl_machine_digest();
    for (uint64_t i = first; i < offer->count && pass_goes_on(); i += stride) {
        /* An unreduced search merges nothing, not even two places on the trunk. */
        const uint64_t claim =
            pawl_digest(job->order.unreduced ? pawl_machine.course.steps : digest, i);
        if (!pawl_seen_visit((pawl_seen_state){.digest = claim})) {
            branch(offer, i, offer->count, NULL, 0);
        }
    }
}

static void follow_trunk(void)
{
    trunk place = {.served_step = pawl_machine.course.steps - 1};
    stretch run = new_stretch(NULL);
    for (pawl_offer offer; reach_offer(&run, &offer);) {
        if (can_afford(&offer, 0)) {
            if (pawl_machine.stop <= PAWL_STOP_LINES && ++run.stops == STOPS_BEFORE_SCOUTING) {
                scout();
            }
            branch_from_trunk(&offer, &place);
        }
        if (!offer.is_choice) {
            place.served_step = pawl_machine.course.steps;
        }
        if (pawl_machine.stop == PAWL_STOP_IDLE) {
            place.landmarks++;
            place.landmark_step = place.served_step;
        }
        pawl_search_take(pawl_offered(&offer, 0), false);
    }
}

static void work_on_pass(unsigned worker __attribute__((unused)))
{
    pawl_search_rewind();
    if (pass.is_shared || pass.is_sharded) {
        follow_trunk();
    } else {
        follow(NULL, 0);
    }
    __atomic_add_fetch(&pawl_search.news->stops, pass.stops, __ATOMIC_RELAXED);
}

/* ---- Passes ---- */

typedef enum { PASS_SOUND, PASS_SURPRISED, PASS_BROKEN_OFF } pass_outcome;

static pass_outcome run_pass(void)
{
    const unsigned workers = pass.is_shared ? (unsigned)pawl_job_in_hand->order.workers : 1;
    const uint64_t surprises = pawl_sharing_surprises();
    pawl_seen_reset(pawl_seen_count() * (pass.is_shared ? 8 : 1), pass.is_shared);
    pass.lessons = pawl_search.news->lessons;
    pass.stops = pawl_search.news->stops = 0;
    pawl_search.news->stretches = 0;
    pawl_search.news->left_out = pawl_search.news->too_deep = false;
    pawl_search.news->withheld = pass.has_cycle = false;
    pawl_workers_run(workers, work_on_pass);
    if (!pass_goes_on()) {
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
    pass.bound = levels_off && pass.bound ? 2 * pass.bound : pass.bound + 1;
    pass.bound = pass.bound < limit ? pass.bound : limit;
    pass.bound = pass.bound < INT32_MAX ? pass.bound : INT32_MAX;
    pass.depth_bound = 2 * pass.depth_bound < DEPTH_MAX ? 2 * pass.depth_bound : DEPTH_MAX;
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
        pass.stops_bound -= pass.stops < pass.stops_bound ? pass.stops : pass.stops_bound;
    } while (outcome == PASS_SURPRISED);
    return outcome == PASS_SOUND && !pawl_search.news->too_deep;
}

/* Most tests are so small that one pass with no bound is the quickest. It also learns much for the
   passes that follow if it is cut short, and what it finds is shrunk all the same. */
static bool exhaust_at_once(void)
{
    pass.bound = INT32_MAX;
    pass.depth_bound = DEPTH_MAX;
    pass.stops_bound =
        pawl_machine.course.among_threads.preempts ? SMALL_THREAD_SEARCH_STOPS : SMALL_SEARCH_STOPS;
    pawl_machine.preemptions_allowed = pawl_search_most_preemptions();
    return pass_cheaply();
}

/* The search is complete already, and stays so wherever this breaks off. */
static void allow_more_preemptions(void)
{
    const uint64_t limit = pawl_job_in_hand->order.interruptions;
    pass.bound = limit < INT32_MAX ? limit : INT32_MAX;
    pass.depth_bound = DEPTH_MAX;
    pass.stops_bound = SPARE_STOPS;
    pass.is_shared = false;
    while (pawl_job_in_hand->news.withheld) {
        pawl_machine.preemptions_allowed++;
        if (!pass_cheaply()) {
            return;
        }
        conclude();
    }
}

void pawl_exhaust(void)
{
    pawl_job *job = pawl_job_in_hand;
    /* Triples are not shrunk, so each must be met in its simplest schedule first. */
    if (!job->order.atomicity && job->order.shards == 1 &&
        job->order.interruptions == PAWL_JOB_UNBOUNDED && exhaust_at_once()) {
        conclude();
        return;
    }
    job->news.preemptions = pawl_machine.preemptions_allowed = job->order.preemptions;
    pass.bound = 0;
    pass.depth_bound = FIRST_DEPTH;
    pass.stops_bound = UINT64_MAX;
    pass.is_sharded = job->order.shards > 1;
    for (uint64_t stops_before = 0; pawl_search_goes_on();) {
        const pass_outcome outcome = run_pass();
        if (outcome == PASS_BROKEN_OFF) {
            continue;
        }
        const bool is_last =
            !pawl_search.news->left_out ||
            (pass.bound == job->order.interruptions && !pawl_search.news->too_deep);
        if (outcome == PASS_SOUND && !pawl_search.news->too_deep) {
            job->news.covered = pass.bound + 1;
            job->news.withheld = pawl_search.news->withheld;
        }
        if (outcome == PASS_SOUND && is_last) {
            conclude();
            if (job->order.may_preempt_more && !pass.is_sharded) {
                allow_more_preemptions();
            }
            return;
        }
        if (pawl_search.news->too_deep && pass.depth_bound == DEPTH_MAX) {
            job->news.overflowed = true;
            return;
        }
        if (!is_last) {
            raise_bounds(stops_before);
        }
        stops_before = pawl_search.news->stops;
        pass.is_shared = job->order.workers > 1 && stops_before >= STOPS_WORTH_SHARING;
    }
}

void pawl_exhaust_below_failure(uint64_t cleared)
{
    pawl_job *job = pawl_job_in_hand;
    pass.bound = pass.is_sharded ? 0 : cleared;
    pass.depth_bound = DEPTH_MAX;
    pass.stops_bound = SHRINKING_STOPS;
    pass.is_shared = pass.is_sharded = false;
    while (pass.bound < pawl_findings_failure()->interruptions) {
        const uint64_t interruptions = pawl_findings_failure()->interruptions;
        pawl_search.news->must_end = false;
        const pass_outcome outcome = run_pass();
        if (pawl_findings_failure()->interruptions == interruptions &&
            (pawl_search.news->must_end || pass.stops > pass.stops_bound ||
             pawl_search.news->too_deep)) {
            return;
        }
        pass.stops_bound -= pass.stops < pass.stops_bound ? pass.stops : pass.stops_bound;
        pass.bound += outcome == PASS_SOUND;
    }
    job->news.is_fewest = true;
}
