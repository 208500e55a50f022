/* What the outside world can do at a stop, and doing it. */
#include "loops.h"
#include "machine.h"
#include "machine/exceptions.h"
#include "machine/nvic.h"
#include "rotation.h"
#include "story.h"

#include <glib.h>

static unsigned vector_of(unsigned line)
{
    return VECTOR_FIRST_IRQ + board.first_line + line;
}

static uint64_t time_until(uint64_t time_us)
{
    return time_us - MIN(time_us, board_now_us());
}

/* ---- What is possible ---- */

/* Steps at time 0 wait for start-up, and no stall passes a step that judges. */
static uint64_t next_arrival_us(void)
{
    const uint64_t hardware_us = board_due_us();
    if (!subject.has_steps) {
        return hardware_us;
    }
    const uint64_t stimulus_us = machine.has_waited || pawl_player_due_us > board_now_us()
                                     ? pawl_player_stimulus_us()
                                     : PAWL_NEVER_US;
    if (stimulus_us == PAWL_NEVER_US && hardware_us > pawl_player_due_us) {
        return PAWL_NEVER_US;
    }
    return MIN(hardware_us, stimulus_us);
}

/* Among threads, stalls and rotations count as preemptions. Unlike firings, they never run out. */
static bool may_preempt(void)
{
    if (subject.has_threads && subject.preemptions >= machine_given.rules->preemptions) {
        machine_given.omitted->withheld = true;
        return false;
    }
    return true;
}

static bool can_stall(void)
{
    const uint64_t arrival_us = next_arrival_us();
    if (arrival_us == PAWL_NEVER_US) {
        return false;
    }
    if (time_until(arrival_us) > machine_given.job->order.stall_us - machine.stalled_us) {
        machine_given.job->progress.stalled = true;
        return false;
    }
    return may_preempt();
}

static unsigned count_rotations(bool is_unreduced)
{
    const bool is_wanted = subject.has_threads && (is_unreduced || !rotation_has_just_ended());
    const unsigned count = is_wanted ? rotation_count_equals() : 0;
    return count && may_preempt() ? count : 0;
}

bool moves_are_possible(void)
{
    return pawl_injection_sources || can_stall() ||
           count_rotations(machine_given.job->order.unreduced);
}

static bool can_fire(bool needs_hardware)
{
    for (unsigned source = 0; source < pawl_injection_sources; source++) {
        pawl_firing firing;
        if (pawl_injection_ready(source, &firing) && (firing.event || !needs_hardware)) {
            return true;
        }
    }
    return false;
}

bool moves_can_fire(void)
{
    return can_fire(false);
}

/* ---- Offers ---- */

static void add(move_offer *offer, move_kind kind, unsigned argument)
{
    offer->options[offer->count++] = (move_option){kind, (uint8_t)argument};
}

/* A line that cannot be taken yet might as well fire later, unless something sees it pending. */
static void add_firings(move_offer *offer, bool sees_pending)
{
    for (unsigned source = 0; source < pawl_injection_sources; source++) {
        pawl_firing firing;
        if (pawl_injection_ready(source, &firing) &&
            (sees_pending || firing.event || nvic_would_take(vector_of(firing.line)) ||
             can_fire(true))) {
            add(offer, MOVE_FIRE, source);
        }
    }
}

/* A step that judges may be waiting for a firing, which is then no interruption, and comes first.
 */
static void offer_while_idle(move_offer *offer, bool is_patient)
{
    const uint64_t due_us = idle_due_us();
    const bool may_sleep = is_patient && due_us != PAWL_NEVER_US;
    offer->is_free = !may_sleep || pawl_player_judges();
    if (!offer->is_free) {
        add(offer, MOVE_NONE, 0);
    }
    add_firings(offer, true);
    if (offer->is_free && (may_sleep || !offer->count)) {
        add(offer, MOVE_NONE, 0);
    }
    const bool may_fire_later = may_sleep && offer->count > 1 && time_until(due_us) > 1;
    machine_given.job->progress.skipped_moments |= may_fire_later;
    /* With no bound on stalls, a firing and then a stall do the same. */
    if (may_fire_later && machine_given.job->order.stall_us != JOB_UNBOUNDED) {
        add(offer, MOVE_APPROACH, 0);
    }
}

static void list_numbers(move_offer *offer, uint32_t moment_parts)
{
    offer->is_choice = true;
    offer->is_free = machine.stop == STOP_CHOICE;
    offer->count = offer->is_free ? machine.choices : MAX(moment_parts, 1);
    offer->pitch = offer->is_free ? 1 : MOMENT_PARTS_MAX / offer->count;
}

static void list_moves(move_offer *offer, bool is_patient, bool is_unreduced, uint32_t moment_parts)
{
    offer->count = 0;
    offer->is_choice = offer->is_free = false;
    if (machine.stop == STOP_CHOICE || machine.stop == STOP_MOMENT) {
        list_numbers(offer, is_patient ? moment_parts : 0);
    } else if (machine.moment == MOMENT_REACHED) {
        offer->is_free = true;
        add_firings(offer, true);
    } else if (machine.stop == STOP_IDLE) {
        offer_while_idle(offer, is_patient);
    } else {
        add(offer, MOVE_NONE, 0);
        add_firings(offer, machine.sees_pending || is_unreduced);
        if (is_patient && can_stall()) {
            add(offer, MOVE_STALL, 0);
        }
        for (unsigned places = count_rotations(is_unreduced); places; places--) {
            add(offer, MOVE_ROTATE, places);
        }
    }
}

void subject_offer(move_offer *offer, bool is_patient)
{
    list_moves(offer, is_patient, machine_given.job->order.unreduced,
               machine_given.rules->moment_parts);
}

void subject_offer_all(move_offer *offer)
{
    list_moves(offer, true, true, MOMENT_PARTS_MAX);
}

/* ---- Making moves ---- */

void moves_fire(unsigned source)
{
    const bool is_waiting = machine.stop == STOP_IDLE;
    pawl_firing firing;
    pawl_injection_ready(source, &firing);
    machine_touch_injection();
    pawl_injection_spend(source);
    if (machine.moment == MOMENT_REACHED) {
        machine.moment = MOMENT_USED;
    }
    story_firing(firing, is_waiting);
    if (firing.event) {
        machine_call_hardware((uint32_t)(uintptr_t)firing.event);
        return;
    }
    /* One that is taken at once is one move with the start of its handler, unless hardware could
       step between the two and see the line pending. */
    if (!is_waiting && !nvic_is_due() && nvic_would_take(vector_of(firing.line)) &&
        !can_fire(true)) {
        cpu_history.met_step = cpu_history.step;
    }
    nvic_pend(vector_of(firing.line));
}

void moves_stall(void)
{
    const uint64_t arrival_us = next_arrival_us();
    const uint64_t delay_us = time_until(arrival_us);
    const bool is_hardwares = board_due_us() == arrival_us;
    const uint64_t bound_us = machine_given.job->order.stall_us;
    story_stall(delay_us, is_hardwares);
    subject.waits += is_hardwares;
    subject.preemptions += subject.has_threads;
    if (bound_us != JOB_UNBOUNDED) {
        machine.stalled_us += delay_us;
    }
    if (delay_us && subject.has_steps) {
        machine_touch_player();
        pawl_player_allow(pawl_after_us(bound_us, board_slack_us()));
    }
    /* The scenario's delays come first, and then the one thing that arrives. */
    const uint64_t stimuli = machine_history.stimuli;
    while (stimuli == machine_history.stimuli && idle_due_us() <= arrival_us &&
           (!is_hardwares || board_due_us() == arrival_us)) {
        machine_advance(PAWL_NEVER_US);
    }
}
