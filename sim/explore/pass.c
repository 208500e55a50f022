/* At a stop the other moves are followed first and the plainest last, so snapshots nest only as
   deep as a schedule has moves. */
#include "pass.h"

#include "traps.h"

enum {
    /* Code that nothing can disturb is looked up at a few stops, in ever longer intervals. */
    FIRST_QUIET_STEPS = 32,
    LOOKS_IN_A_ROW = 3,
    STOPS_BEFORE_SCOUTING = 1 << 14,
};

pawl_pass_state pawl_pass;

pawl_stretch pawl_pass_new_stretch(const pawl_stretch *outer)
{
    pawl_machine.quiet_until = 0;
    return (pawl_stretch){.name =
                              __atomic_add_fetch(&pawl_search.news->stretches, 1, __ATOMIC_RELAXED),
                          .outer = outer,
                          .schedule_length = pawl_search.schedule.length,
                          .waits = pawl_machine.course.waits,
                          .quiet_steps = FIRST_QUIET_STEPS};
}

static uint32_t allowance(void)
{
    return (uint32_t)(pawl_pass.bound - pawl_search.schedule.interruptions);
}

bool pawl_pass_can_afford(const pawl_offer *offer, unsigned depth)
{
    if (offer->count < 2) {
        return false;
    }
    if (depth < pawl_pass.depth_bound && (offer->is_free || allowance())) {
        return true;
    }
    pawl_search.news->left_out = true;
    pawl_traps_note_end(PAWL_TRAP_EXIT);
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
    return (now.interruptions > before.interruptions && (news->left_out || pawl_pass.is_shared)) ||
           (now.preemptions > before.preemptions && (news->withheld || pawl_pass.is_shared));
}

static bool descends_from(const pawl_stretch *run, uint32_t name)
{
    while (run && run->name > name) {
        run = run->outer;
    }
    return run && run->name == name;
}

/* The stretch of the last state that was STATE_SEARCHED. */
static uint32_t last_met;

static familiarity look_up(const pawl_stretch *run)
{
    if (pawl_job_in_hand->order.unreduced) {
        return STATE_NEW;
    }
    const pawl_seen_state visit = {
        pawl_machine_digest(),
        run->name,
        {left_of(pawl_pass.bound, pawl_search.schedule.interruptions),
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
    pawl_pass.has_cycle |= pawl_machine.course.has_rotated && descends_from(run, earlier->stretch);
    if ((pawl_pass.is_shared || pawl_pass.has_cycle) && pawl_machine.stop <= PAWL_STOP_LINES &&
        earlier->stretch - 1 >= run->name) {
        earlier->stretch = run->name;
        return STATE_BRANCHED;
    }
    last_met = earlier->stretch;
    pawl_traps_note_end(last_met);
    return STATE_SEARCHED;
}

/* For a stop with nothing to choose. The machine need not stop again until the next look, except to
   offer a move that can be afforded, or the first that cannot. */
static bool is_time_to_look(pawl_stretch *run)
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

void pawl_pass_scout_if_long(pawl_stretch *run)
{
    if (pawl_machine.stop > PAWL_STOP_LINES || ++run->stops != STOPS_BEFORE_SCOUTING) {
        return;
    }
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

static void follow(const pawl_stretch *outer, unsigned depth);

void pawl_pass_branch(const pawl_offer *offer, uint32_t first, uint32_t end,
                      const pawl_stretch *run, unsigned depth)
{
    const size_t length = pawl_search.schedule.length;
    const unsigned interruptions = pawl_search.schedule.interruptions;
    pawl_snapshot here;
    pawl_machine_save(&here);
    for (uint32_t i = first; i < end && pawl_pass_goes_on(); i++) {
        pawl_machine.quiet_until = 0;
        pawl_search_take(pawl_offered(offer, i), !offer->is_free);
        follow(run, depth + 1);
        pawl_machine_restore(&here);
        pawl_search.schedule.length = length;
        pawl_search.schedule.interruptions = interruptions;
    }
    pawl_machine_drop(&here);
    pawl_machine.quiet_until = 0;
}

bool pawl_pass_reach_offer(pawl_stretch *run, pawl_offer *offer)
{
    if (!pawl_pass_goes_on() || !pawl_search_reach_choice()) {
        pawl_traps_note_end(PAWL_TRAP_EXIT);
        return false;
    }
    if (run->schedule_length != pawl_search.schedule.length ||
        run->waits != pawl_machine.course.waits) {
        *run = pawl_pass_new_stretch(run->outer);
    }
    pawl_moves_offer(offer, pawl_search_is_patient());
    return true;
}

/* Once a pass has left a move out, it no longer stops to see the others, and one may lead out. */
static void note_choice(pawl_trap *trap, const pawl_stretch *run, bool branches)
{
    pawl_traps_note_choice(trap, run->name);
    if (!branches || (pawl_search.news->left_out && pawl_moves_can_end_loop())) {
        pawl_traps_note_end(PAWL_TRAP_EXIT);
    }
}

static bool comes_round(void)
{
    pawl_lap lap = {0};
    pawl_machine.quiet_until = UINT64_MAX;
    pawl_machine.listens = false;
    while (pawl_machine.stop <= PAWL_STOP_CHOICE && !pawl_moves_can_end_loop() &&
           pawl_search_goes_on()) {
        if (pawl_machine.stop == PAWL_STOP_CHOICE && pawl_lap_closes(&lap, pawl_machine_digest())) {
            return true;
        }
        pawl_machine_run(PAWL_MOVE_NONE, 0);
    }
    return false;
}

/* Workers name their stretches in no order, so only a search by one can tell a trap. But in each
   trap the plainest choices lead round in a circle, and the oldest schedule on that comes to a
   state that it is not the junior of. That one sees the circle here, and ends the sharing. */
static void look_for_circle(const pawl_trap *trap, uint32_t first_name)
{
    const bool has_chosen = trap->stretch || pawl_machine.stop == PAWL_STOP_CHOICE;
    if (has_chosen && last_met - 1 >= first_name - 1 && comes_round()) {
        pawl_search.news->needs_one_worker = true;
        pawl_search.news->lessons++;
    }
}

static void follow_to_end(const pawl_stretch *outer, unsigned depth, pawl_trap *trap)
{
    pawl_stretch run = pawl_pass_new_stretch(outer);
    const uint32_t first_name = run.name;
    for (pawl_offer offer; pawl_pass_reach_offer(&run, &offer);) {
        const bool branches = pawl_pass_can_afford(&offer, depth);
        const bool is_race = pawl_machine.stop <= PAWL_STOP_LINES;
        const familiarity state =
            branches || !is_race || is_time_to_look(&run) ? look_up(&run) : STATE_NEW;
        if (state == STATE_SEARCHED) {
            pawl_search_count_schedule();
            if (pawl_pass.is_shared) {
                look_for_circle(trap, first_name);
            }
            return;
        }
        if (pawl_machine.stop == PAWL_STOP_CHOICE) {
            note_choice(trap, &run, branches);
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
            pawl_pass_scout_if_long(&run);
            pawl_pass_branch(&offer, 1, offer.count, &run, depth);
        }
        if (!is_race) {
            pawl_machine.quiet_until = 0;
        }
        if (pawl_machine.stop == PAWL_STOP_CHOICE) {
            run = pawl_pass_new_stretch(outer);
        }
        pawl_search_take(pawl_offered(&offer, 0), false);
    }
}

static void follow(const pawl_stretch *outer, unsigned depth)
{
    pawl_trap trap = {0};
    follow_to_end(outer, depth, &trap);
    if (pawl_traps_close(&trap) && !pawl_pass.is_shared && !pawl_moves_can_end_loop()) {
        pawl_search_run_out();
    }
}

void pawl_pass_follow(void)
{
    follow(NULL, 0);
}
