#include "moves.h"

#include "access.h"
#include "atomicity.h"
#include "deadlocks.h"
#include "equals.h"
#include "loops.h"
#include "story.h"

/* A handler is far dearer than a block, and a storm of them must also end soon. */
enum { BLOCKS_PER_HANDLER = 16 };

static pawl_course *const course = &pawl_machine.course;

/* What the next point before a dispatch is to do. No stop lies between setting and using either. */
static bool just_fired, is_dispatching;

static uint64_t earlier(uint64_t first_us, uint64_t second_us)
{
    return first_us < second_us ? first_us : second_us;
}

/* ---- What is possible ---- */

/* Steps at time 0 wait for start-up, and no stall passes a step that judges. */
static uint64_t next_arrival_us(void)
{
    const uint64_t stimulus_us = course->has_waited || pawl_player_due_us > pawl_sim.now_us
                                     ? pawl_player_stimulus_us()
                                     : PAWL_NEVER_US;
    if (stimulus_us == PAWL_NEVER_US && pawl_sim_devices_due_us() > pawl_player_due_us) {
        return PAWL_NEVER_US;
    }
    return earlier(pawl_sim_devices_due_us(), stimulus_us);
}

static uint64_t time_until(uint64_t time_us)
{
    return time_us > pawl_sim.now_us ? time_us - pawl_sim.now_us : 0;
}

/* Among threads, stalls and rotations count as preemptions. Unlike firings, they never run out. */
static bool may_preempt(void)
{
    if (pawl_threads && course->preemptions >= pawl_machine.preemptions_allowed) {
        *pawl_machine.has_withheld = true;
        return false;
    }
    return true;
}

static bool can_stall(void)
{
    const bool nothing_is_due = !pawl_spin.has_steps && pawl_sim_devices_due_us() == PAWL_NEVER_US;
    if (nothing_is_due) {
        return false;
    }
    /* A stimulus must not arrive in the middle of another change of the pins. */
    if (pawl_spin.has_steps && pawl_soft_pins_changing) {
        return false;
    }
    const uint64_t arrival_us = next_arrival_us();
    if (arrival_us == PAWL_NEVER_US) {
        return false;
    }
    if (time_until(arrival_us) > pawl_job_in_hand->order.stall_us - course->stalled_us) {
        pawl_job_in_hand->news.stalled = true;
        return false;
    }
    return may_preempt();
}

static unsigned count_rotations(bool is_unreduced)
{
    const bool is_wanted = course->last_thread && (is_unreduced || !pawl_equals_just_rotated());
    const unsigned count = is_wanted ? pawl_equals_ready() : 0;
    return count && may_preempt() ? count : 0;
}

bool pawl_moves_are_possible(void)
{
    return pawl_chance_sources || can_stall() || count_rotations(pawl_job_in_hand->order.unreduced);
}

static void add(pawl_offer *offer, pawl_move_kind kind, unsigned argument)
{
    offer->options[offer->count++] = (pawl_option){kind, (uint8_t)argument};
}

static bool hardware_remains(void)
{
    for (unsigned i = 0; i < pawl_chance_sources; i++) {
        pawl_firing firing;
        if (pawl_chance_ready(i, &firing) && firing.event) {
            return true;
        }
    }
    return false;
}

/* A line that cannot be taken yet might as well fire later, unless something sees it pending. */
static void add_firings(pawl_offer *offer, bool pending_matters)
{
    for (unsigned i = 0; i < pawl_chance_sources; i++) {
        pawl_firing firing;
        if (pawl_chance_ready(i, &firing) &&
            (pending_matters || firing.event || pawl_sim_would_take(firing.line) ||
             hardware_remains())) {
            add(offer, PAWL_MOVE_FIRE, i);
        }
    }
}

/* A step that judges may be waiting for a firing, which is then no interruption, and comes first.
 */
static void offer_while_idle(pawl_offer *offer, bool is_patient)
{
    const uint64_t due_us = earlier(pawl_sim_devices_due_us(), pawl_player_due_us);
    const bool may_sleep = is_patient && due_us != PAWL_NEVER_US;
    offer->is_free = !may_sleep || pawl_player_judges();
    if (!offer->is_free) {
        add(offer, PAWL_MOVE_NONE, 0);
    }
    add_firings(offer, true);
    if (offer->is_free && (may_sleep || !offer->count)) {
        add(offer, PAWL_MOVE_NONE, 0);
    }
    const bool may_fire_later = may_sleep && offer->count > 1 && time_until(due_us) > 1;
    pawl_job_in_hand->news.skipped_moments |= may_fire_later;
    /* With no bound on stalls, a firing and then a stall do the same. */
    if (may_fire_later && pawl_job_in_hand->order.stall_us != PAWL_JOB_UNBOUNDED) {
        add(offer, PAWL_MOVE_APPROACH, 0);
    }
}

static bool can_fire(void)
{
    pawl_firing firing;
    for (unsigned i = 0; i < pawl_chance_sources; i++) {
        if (pawl_chance_ready(i, &firing)) {
            return true;
        }
    }
    return false;
}

bool pawl_moves_kept_step_waiting(void)
{
    return course->slighted_step &&
           (pawl_chance_sources || course->slighted_step == pawl_player_step_index() + 1);
}

static void list_numbers(pawl_offer *offer, uint32_t moment_parts)
{
    offer->is_choice = true;
    offer->is_free = pawl_machine.stop == PAWL_STOP_CHOICE;
    offer->count = offer->is_free ? (uint32_t)course->choices : moment_parts + !moment_parts;
    offer->pitch = offer->is_free ? 1 : PAWL_MOMENT_PARTS_MAX / offer->count;
}

static void list_moves(pawl_offer *offer, bool is_patient, bool is_unreduced, uint32_t moment_parts)
{
    offer->count = 0;
    offer->is_choice = offer->is_free = false;
    if (pawl_machine.stop == PAWL_STOP_CHOICE || pawl_machine.stop == PAWL_STOP_MOMENT) {
        list_numbers(offer, is_patient ? moment_parts : 0);
    } else if (course->moment == PAWL_MOMENT_REACHED) {
        offer->is_free = true;
        add_firings(offer, true);
    } else if (pawl_machine.stop == PAWL_STOP_IDLE) {
        offer_while_idle(offer, is_patient);
    } else {
        add(offer, PAWL_MOVE_NONE, 0);
        add_firings(offer, pawl_machine.stop == PAWL_STOP_LINES || is_unreduced);
        if (is_patient && can_stall()) {
            add(offer, PAWL_MOVE_STALL, 0);
        }
        for (unsigned places = count_rotations(is_unreduced); places; places--) {
            add(offer, PAWL_MOVE_ROTATE, places);
        }
    }
}

void pawl_moves_offer(pawl_offer *offer, bool is_patient)
{
    list_moves(offer, is_patient, pawl_job_in_hand->order.unreduced, pawl_moments.parts);
}

void pawl_moves_offer_all(pawl_offer *offer)
{
    list_moves(offer, true, true, PAWL_MOMENT_PARTS_MAX);
}

/* Whether the loop reads the clock, and its reads do not move the clock yet. */
static bool waits_for_still_clock(void)
{
    return pawl_spin.clock.last_reader && pawl_spin.clock.last_reader != pawl_spin.clock.spinner;
}

static bool world_can_end_loop(void)
{
    return can_fire() || waits_for_still_clock() ||
           (pawl_sim_loop_may_wait() &&
            earlier(pawl_sim_devices_due_us(), pawl_player_due_us) != PAWL_NEVER_US);
}

bool pawl_moves_can_end_loop(void)
{
    return !course->in_hardware && (world_can_end_loop() || pawl_equals_may_give_back(false));
}

/* ---- Making moves ---- */

static void fire(unsigned source, bool is_waiting)
{
    pawl_firing firing;
    pawl_chance_ready(source, &firing);
    pawl_chance_spend(source);
    if (course->moment == PAWL_MOMENT_REACHED) {
        course->moment = PAWL_MOMENT_USED;
    }
    pawl_story_firing(firing, is_waiting);
    just_fired = !is_waiting && !firing.event && !pawl_sim.interrupt_due &&
                 pawl_sim_would_take(firing.line) && !hardware_remains();
    course->in_hardware = true;
    pawl_sim_land(firing);
    course->in_hardware = false;
}

static void stall(void)
{
    const uint64_t arrival_us = next_arrival_us();
    const uint64_t delay_us = time_until(arrival_us);
    const bool rings = pawl_sim_devices_due_us() == arrival_us;
    const uint64_t bound_us = pawl_job_in_hand->order.stall_us;
    pawl_story_stall(delay_us, rings);
    course->waits += rings;
    course->preemptions += pawl_threads != NULL;
    if (bound_us != PAWL_JOB_UNBOUNDED) {
        course->stalled_us += delay_us;
    }
    if (delay_us && pawl_spin.has_steps) {
        pawl_player_allow(bound_us);
    }
    /* The scenario's delays come first, and then the one thing that arrives. */
    pawl_spin.rested = false;
    while (!pawl_spin.rested &&
           earlier(pawl_sim_devices_due_us(), pawl_player_due_us) <= arrival_us &&
           (!rings || pawl_sim_devices_due_us() == arrival_us)) {
        pawl_sim_advance(PAWL_NEVER_US);
    }
}

static void rotate(unsigned places)
{
    pawl_story_rotation();
    course->preemptions++;
    pawl_equals_rest();
    just_fired = !pawl_sim.interrupt_due;
    pawl_equals_rotate(places);
}

static void wait_in_loop(void)
{
    if (pawl_equals_may_give_back(world_can_end_loop())) {
        pawl_equals_give_back();
        return;
    }
    const bool starts_clock = waits_for_still_clock();
    pawl_spin.clock.spinner = pawl_spin.clock.last_reader;
    if (!starts_clock) {
        pawl_sim_wait_in_loop();
    }
}

__attribute__((noinline)) static void make_move(bool before_dispatch)
{
    course->is_rotating = pawl_machine.move.kind == PAWL_MOVE_ROTATE;
    if (course->is_rotating) {
        rotate(pawl_machine.move.argument);
    } else if (pawl_machine.move.kind == PAWL_MOVE_FIRE) {
        fire(pawl_machine.move.argument, false);
    } else if (pawl_machine.move.kind == PAWL_MOVE_STALL) {
        stall();
    } else {
        wait_in_loop();
    }
    pawl_loops_restart();
    if (!before_dispatch && !pawl_sim.masked) {
        pawl_port_unmask();
    }
    just_fired = false;
}

static bool stops_again(void)
{
    const bool is_watched = course->steps >= pawl_machine.quiet_until;
    if (is_watched && (course->steps == pawl_machine.forced || !pawl_equals_just_rotated())) {
        return true;
    }
    return (is_watched || pawl_machine.listens) && pawl_moves_are_possible();
}

/* After a move the same place is a new step, so that any number of moves can land there. */
void pawl_moves_invite(pawl_stop stop)
{
    const bool before_dispatch = is_dispatching;
    is_dispatching = false;
    do {
        pawl_machine_stop(stop);
        if (pawl_machine.move.kind == PAWL_MOVE_NONE) {
            return;
        }
        make_move(before_dispatch);
        course->steps++;
    } while (stops_again());
}

void pawl_moves_invite_wait(pawl_stop stop)
{
    course->steps++;
    pawl_machine_stop(stop);
    if (pawl_machine.move.kind == PAWL_MOVE_WAIT) {
        make_move(false);
    } else {
        course->steps--;
    }
}

/* ---- What the simulator asks ---- */

static bool is_preemptible(void)
{
    return pawl_machine.runs_firmware && !course->in_hardware;
}

void pawl_sim_settle(void)
{
    pawl_access_settle();
}

void pawl_sim_point(pawl_sim_point_kind kind)
{
    pawl_access_settle();
    if (kind == PAWL_SIM_CLOCK_POINT) {
        pawl_job_in_hand->news.reads_clock = true;
    }
    if (is_preemptible()) {
        pawl_moves_step(kind == PAWL_SIM_LINES_POINT ? PAWL_STOP_LINES : PAWL_STOP_ACCESS, true);
    }
}

uint64_t pawl_sim_work_point(uint64_t duration_us)
{
    pawl_access_settle();
    const bool may_fire = is_preemptible() && can_fire();
    pawl_job_in_hand->news.skipped_moments |= may_fire;
    const uint64_t done_us = may_fire ? pawl_moments_invite(duration_us) : 0;
    if (done_us) {
        course->steps++;
        pawl_moves_invite(PAWL_STOP_LINES);
    } else {
        pawl_sim_point(PAWL_SIM_PLAIN_POINT);
    }
    return done_us;
}

/* A firing that can be taken at once is one move with the start of its handler, unless hardware
 could step between the two and see the line pending. */
bool pawl_sim_may_dispatch(void)
{
    if (just_fired) {
        just_fired = false;
    } else if (is_preemptible()) {
        is_dispatching = true;
        pawl_moves_step(PAWL_STOP_LINES, true);
        is_dispatching = false;
    }
    return pawl_sim.interrupt_due;
}

void pawl_sim_call(void (*handler)(void))
{
    pawl_spin.fuel -= BLOCKS_PER_HANDLER;
    const uintptr_t preempted_top = course->frame_top;
    course->frame_top = (uintptr_t)__builtin_frame_address(0);
    const uintptr_t preempted_actor = pawl_story_enter(handler);
    handler();
    pawl_access_settle();
    pawl_story_leave(preempted_actor);
    pawl_atomicity_leave();
    course->frame_top = preempted_top;
}

bool pawl_sim_idle(void)
{
    pawl_access_settle();
    if (!is_preemptible()) {
        return false;
    }
    if (++course->waits >= PAWL_JOB_WAITS_MAX && !pawl_spin.has_steps) {
        pawl_machine_stop(PAWL_STOP_OVERWORK);
        pawl_sim_give_up();
    }
    course->stalled_us = course->turns = 0;
    course->has_waited = true;
    pawl_equals_rest();
    pawl_deadlocks_check();
    const bool is_put_off = can_fire() && pawl_moments_invite(PAWL_NEVER_US);
    course->steps++;
    pawl_machine_stop(PAWL_STOP_IDLE);
    if ((is_put_off || pawl_machine.move.kind != PAWL_MOVE_FIRE) && pawl_player_judges() &&
        can_fire()) {
        course->slighted_step = pawl_player_step_index() + 1;
    }
    if (pawl_machine.move.kind == PAWL_MOVE_NONE) {
        pawl_loops_rest();
        return false;
    }
    if (pawl_machine.move.kind == PAWL_MOVE_FIRE) {
        fire(pawl_machine.move.argument, true);
    } else {
        pawl_sim.now_us = earlier(pawl_sim_devices_due_us(), pawl_player_due_us) - 1;
    }
    pawl_loops_restart();
    return true;
}

/* The point makes the first stop at which anything can come the same in every pass. */
void pawl_sim_expect(pawl_firing firing, unsigned times)
{
    pawl_sim_point(PAWL_SIM_PLAIN_POINT);
    pawl_chance_add(firing, times);
    pawl_sim_point(PAWL_SIM_PLAIN_POINT);
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker names these. */

unsigned __real_pawl_test_choose(unsigned n);
bool __real_pawl_player_run(void);

unsigned __wrap_pawl_test_choose(unsigned n)
{
    pawl_access_settle();
    if (n < 2) {
        return __real_pawl_test_choose(n);
    }
    if (!pawl_machine.runs_firmware) {
        pawl_host_refuse("pawl_test_choose cannot be explored before main");
    }
    course->steps++;
    course->choices = n;
    pawl_machine_stop(PAWL_STOP_CHOICE);
    course->choices = 0;
    pawl_story_choice(n, pawl_machine.move.argument);
    pawl_loops_doubt();
    return pawl_machine.move.argument;
}

bool __wrap_pawl_player_run(void)
{
    course->in_hardware = true;
    const bool stimulated = __real_pawl_player_run();
    pawl_access_settle();
    course->in_hardware = false;
    return stimulated;
}

/* NOLINTEND(bugprone-reserved-identifier) */
