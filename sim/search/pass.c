/* At a stop the other moves are followed first and the plainest last, so snapshots nest only as
   deep as a schedule has moves. */
#include "pass.h"

#include "traps.h"
#include "workers.h"

enum {
    /* Code that nothing can disturb is looked up at ever fewer of its points: after so many, at
       half as many. */
    LOOKS_PER_HALVING = 8,
    STOPS_BEFORE_SCOUTING = 1 << 14,
};

pass_state pass;

undisturbed_run pass_new_run(const undisturbed_run *outer)
{
    search.rules.point_filter = ALL_POINTS;
    return (undisturbed_run){
        .number = pass.is_shared ? __atomic_add_fetch(&search.shared->runs, 1, __ATOMIC_RELAXED)
                                 : ++search.shared->runs,
        .outer = outer,
        .schedule_length = search.schedule.length,
        .waits = subject.waits,
    };
}

static uint32_t interruptions_left(void)
{
    return (uint32_t)(pass.bound - search.schedule.interruptions);
}

bool pass_can_afford(const move_offer *offer, unsigned depth)
{
    if (offer->count < 2) {
        return false;
    }
    if (depth < pass.depth_bound && (offer->is_free || interruptions_left())) {
        return true;
    }
    search.shared->left_out = true;
    traps_note_end(TRAP_EXIT);
    if (offer->is_free || interruptions_left()) {
        search.shared->too_deep = true;
    }
    return false;
}

/* ---- States that were met before ---- */

typedef enum {
    STATE_NEW,
    STATE_SEARCHED,
    STATE_BRANCHED, /* Its other moves are searched, but not the plainest. */
    STATE_REPEATS,  /* This very run has been here. */
} familiarity;

/* The run of the last state that was STATE_SEARCHED. */
static uint32_t last_met;

static uint16_t left_of(uint64_t bound, uint64_t spent)
{
    return bound < UINT16_MAX ? (uint16_t)(bound - spent) : UINT16_MAX;
}

/* If no schedule has been left out, a state was searched in full however it was reached. */
static bool reaches_further(seen_allowance now, seen_allowance before)
{
    const search_board *shared = search.shared;
    return (now.interruptions > before.interruptions && (shared->left_out || pass.is_shared)) ||
           (now.preemptions > before.preemptions && (shared->omitted.withheld || pass.is_shared));
}

static bool descends_from(const undisturbed_run *run, uint32_t number)
{
    while (run && run->number > number) {
        run = run->outer;
    }
    return run && run->number == number;
}

/* A state that a worker has yet to sign has the number 0, and counts as the youngest. */
static bool is_younger(uint32_t number, uint32_t than)
{
    return !number || number > than;
}

/* Once main is known to return, a schedule that comes round with no firing left has failed to. It
   must run on until that shows. */
static bool merges_times(void)
{
    return search.is_timeless && subject.stop == STOP_IDLE &&
           (search.shared->ending != ENDING_RETURNS || subject_is_owed_firing());
}

static familiarity look_up(const undisturbed_run *run)
{
    if (search.job->order.unreduced) {
        return STATE_NEW;
    }
    const seen_state visit = {merges_times() ? subject_digest_timeless() : subject_digest(),
                              run->number,
                              {left_of(pass.bound, search.schedule.interruptions),
                               left_of(search.rules.preemptions, subject.preemptions)}};
    seen_state *earlier = seen_visit(visit);
    if (!earlier) {
        return STATE_NEW;
    }
    if (earlier->run == run->number && subject.stop == STOP_POINT) {
        return STATE_REPEATS;
    }
    if (reaches_further(visit.allowance, earlier->allowance)) {
        earlier->run = visit.run;
        earlier->allowance = visit.allowance;
        return STATE_NEW;
    }
    /* Two runs can be in one loop: those of two workers, or one that rotations have led back to
       from the other. Neither may leave the loop to the other, so the older goes on. */
    pass.has_cycle |= subject.has_rotated && descends_from(run, earlier->run);
    if ((pass.is_shared || pass.has_cycle) && subject.stop == STOP_POINT &&
        is_younger(earlier->run, run->number)) {
        earlier->run = run->number;
        return STATE_BRANCHED;
    }
    last_met = earlier->run;
    traps_note_end(last_met);
    return STATE_SEARCHED;
}

/* For a point with nothing to choose. The subject need not stop at all others, except to offer a
   move that can be afforded, or the first that cannot. */
static void thin_out_points(undisturbed_run *run)
{
    const unsigned halvings = run->quiet_looks++ / LOOKS_PER_HALVING;
    search.rules.listens = interruptions_left() || !search.shared->left_out;
    search.rules.point_filter = (UINT64_C(1) << (halvings < 32 ? halvings : 32)) - 1;
}

/* ---- Following ---- */

void pass_scout_if_long(undisturbed_run *run)
{
    if (subject.stop != STOP_POINT || ++run->stops != STOPS_BEFORE_SCOUTING) {
        return;
    }
    subject_save();
    schedule_run_quietly();
    subject_run(MOVE_NONE, 0);
    if (subject.stop == STOP_LESSON || subject.stop == STOP_TOO_LONG) {
        schedule_reach_choice();
    }
    search.rules.point_filter = ALL_POINTS;
    subject_pop();
}

static void follow(const undisturbed_run *outer, unsigned depth);

void pass_branch(const move_offer *offer, uint32_t first, uint32_t end, const undisturbed_run *run,
                 unsigned depth)
{
    const size_t length = search.schedule.length;
    const unsigned interruptions = search.schedule.interruptions;
    subject_save();
    for (uint32_t i = first; i < end && pass_goes_on(); i++) {
        if (i > first) {
            subject_restore();
        }
        search.rules.point_filter = ALL_POINTS;
        schedule_take(offered_move(offer, i), !offer->is_free);
        follow(run, depth + 1);
        search.schedule.length = length;
        search.schedule.interruptions = interruptions;
    }
    subject_pop();
    search.rules.point_filter = ALL_POINTS;
}

bool pass_reach_offer(undisturbed_run *run, move_offer *offer)
{
    if (!pass_goes_on() || !schedule_reach_choice()) {
        traps_note_end(TRAP_EXIT);
        return false;
    }
    if (run->schedule_length != search.schedule.length || run->waits != subject.waits) {
        *run = pass_new_run(run->outer);
    }
    subject_offer(offer);
    return true;
}

/* Once a pass has left a move out, it no longer stops to see the others, and one may lead out. */
static void note_choice(trap *candidate, const undisturbed_run *run, bool branches)
{
    traps_note_choice(candidate, run->number);
    if (!branches || (search.shared->left_out && subject_can_end_loop())) {
        traps_note_end(TRAP_EXIT);
    }
}

static bool comes_round(void)
{
    lap circle = {0};
    schedule_run_quietly();
    while (stop_is_step(subject.stop) && !subject_can_end_loop() && search_goes_on()) {
        if (subject.stop == STOP_CHOICE && lap_closes(&circle, subject_digest())) {
            return true;
        }
        subject_run(MOVE_NONE, 0);
    }
    return false;
}

/* Workers number their runs in no order, so only a search by one can tell a trap. But in each trap
   the plainest choices lead round in a circle, and the oldest schedule on that comes to a state
   that it is not the junior of. That one sees the circle here, and ends the sharing. */
static void look_for_circle(const trap *candidate, uint32_t first_number)
{
    const bool has_chosen = candidate->run || subject.stop == STOP_CHOICE;
    if (has_chosen && is_younger(last_met, first_number - 1) && comes_round()) {
        search.shared->needs_one_worker = true;
        search.shared->lessons++;
    }
}

static void follow_to_end(const undisturbed_run *outer, unsigned depth, trap *candidate)
{
    undisturbed_run run = pass_new_run(outer);
    const uint32_t first_number = run.number;
    for (move_offer offer; pass_reach_offer(&run, &offer);) {
        const bool branches = pass_can_afford(&offer, depth);
        const bool is_point = subject.stop == STOP_POINT;
        if (is_point && !branches) {
            thin_out_points(&run);
        }
        const familiarity state = look_up(&run);
        if (state == STATE_SEARCHED && merges_times()) {
            traps_note_end(TRAP_EXIT);
            schedule_close();
            return;
        }
        if (state == STATE_SEARCHED) {
            schedule_count();
            if (pass.is_shared) {
                look_for_circle(candidate, first_number);
            }
            return;
        }
        if (subject.stop == STOP_CHOICE) {
            note_choice(candidate, &run, branches);
        }
        if (state == STATE_REPEATS) {
            /* The subject sees the loop for itself, as it must in a replay. */
            schedule_run_quietly();
        } else if (branches && state == STATE_NEW) {
            pass_scout_if_long(&run);
            pass_branch(&offer, 1, offer.count, &run, depth);
        }
        if (!is_point) {
            search.rules.point_filter = ALL_POINTS;
        }
        if (subject.stop == STOP_CHOICE) {
            run = pass_new_run(outer);
        }
        schedule_take(offered_move(&offer, 0), false);
    }
}

/* No choice leads out, so the plainest will do. The subject then sees the loop. */
static void run_into_trap(void)
{
    schedule_run_quietly();
    while (search_goes_on() && schedule_reach_choice()) {
        schedule_take((move){subject.step, subject.stop == STOP_CHOICE ? MOVE_WAIT : MOVE_NONE, 0},
                      false);
    }
}

static void follow(const undisturbed_run *outer, unsigned depth)
{
    trap candidate = {0};
    follow_to_end(outer, depth, &candidate);
    if (traps_close(&candidate) && !pass.is_shared && !subject_can_end_loop()) {
        run_into_trap();
    }
}

void pass_follow(void)
{
    follow(NULL, 0);
}

/* ---- Whole passes ---- */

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

pass_outcome pass_run(void)
{
    search_board *shared = search.shared;
    const unsigned workers = pass.is_shared ? (unsigned)search.job->order.workers : 1;
    const uint64_t surprises = subject_surprises();
    seen_reset(seen_count() * (pass.is_shared ? 8 : 1), pass.is_shared);
    pass.lessons = shared->lessons;
    pass.stops = shared->stops = 0;
    shared->runs = 0;
    shared->followed_us = JOB_UNBOUNDED;
    shared->left_out = shared->too_deep = false;
    shared->omitted = (subject_omissions){0};
    pass.has_cycle = false;
    workers_run(workers, work_on_pass);
    if (!pass_goes_on()) {
        return PASS_BROKEN_OFF;
    }
    return surprises == subject_surprises() ? PASS_SOUND : PASS_SURPRISED;
}

bool pass_until_sound(void)
{
    pass_outcome outcome;
    do {
        outcome = pass_run();
        pass.stops_bound -= pass.stops < pass.stops_bound ? pass.stops : pass.stops_bound;
    } while (outcome == PASS_SURPRISED);
    return outcome == PASS_SOUND && !search.shared->too_deep;
}

void pass_conclude(void)
{
    job_progress *progress = &search.job->progress;
    progress->complete = true;
    progress->left_out = search.shared->left_out;
    progress->withheld = search.shared->omitted.withheld;
    progress->withheld_ranges = search.shared->omitted.withheld_ranges;
    progress->preemptions = search.rules.preemptions;
    schedule_note_horizon();
}
