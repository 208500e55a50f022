/* What the outside world can do at a stop, and doing it. */
#include "commute.h"
#include "coverage.h"
#include "delays.h"
#include "handover.h"
#include "kernel.h"
#include "loops.h"
#include "machine.h"
#include "machine/exceptions.h"
#include "machine/nvic.h"
#include "machine/systick.h"
#include "pace.h"
#include "parts.h"
#include "restart.h"
#include "rotation.h"
#include "story.h"

#include <glib.h>

enum {
    STEPS_PER_STALLED_US = 50, /* A third of the RP2350's clock, as when code comes from flash. */
    LAGGING_READS_MAX = 8,     /* Code that reads the clock more often is polling it. */
    LAG_MAX_US = 1000000,
    STALLED_TICKS = 2, /* One takes the processor from a thread, and the next gives it back. */
};

static unsigned vector_of(unsigned line)
{
    return VECTOR_FIRST_IRQ + board.first_line + line;
}

static uint64_t time_until(uint64_t time_us)
{
    return time_us - MIN(time_us, board_now_us());
}

/* ---- What is possible ---- */

/* No stall passes a step that judges. */
static uint64_t next_arrival_us(void)
{
    const uint64_t hardware_us = board_due_us();
    if (!subject.has_steps) {
        return hardware_us;
    }
    subject_stimulus next;
    const uint64_t stimulus_us = stimuli_find_next(&next);
    if (stimulus_us == PAWL_NEVER_US && hardware_us > pawl_player_due_us) {
        return PAWL_NEVER_US;
    }
    return MIN(hardware_us, stimulus_us);
}

/* Stalls and rotations never run out, as firings do. So in a long run, and among threads, they
   count as preemptions. */
static bool counts_preemptions(void)
{
    return subject.has_threads || kernel_current() || machine_given.rules->bounds_stalls;
}

static bool may_preempt(void)
{
    if (!machine_given.job->progress.has_preemptions) {
        machine_given.job->progress.has_preemptions = true;
    }
    if (counts_preemptions() && subject.preemptions >= machine_given.rules->preemptions) {
        machine_given.omitted->withheld = true;
        return false;
    }
    return true;
}

/* Call it only where the horizon would leave something out. */
static bool is_within_horizon(void)
{
    subject_omissions *omitted = machine_given.omitted;
    if (subject.waits <= machine_given.rules->horizon) {
        return true;
    }
    const uint64_t now_us = subject_time_us();
    omitted->horizon_us = omitted->has_met_horizon ? MIN(omitted->horizon_us, now_us) : now_us;
    omitted->has_met_horizon = true;
    return false;
}

/* However slow a kernel's tick is, it must get to preempt the threads. */
static uint64_t stall_bound_us(void)
{
    search_job *job = machine_given.job;
    const bool has_say = job->order.may_stall_more && machine_is_foreign();
    const uint64_t ticks_us = has_say ? STALLED_TICKS * systick_period_us() : 0;
    if (ticks_us > job->progress.ticks_us) {
        job->progress.ticks_us = ticks_us;
    }
    return MAX(job->order.stall_us, ticks_us);
}

static uint64_t stall_left_us(void)
{
    const uint64_t bound_us = stall_bound_us();
    const job_order *order = &machine_given.job->order;
    const uint64_t run_us = (cpu_history.step - machine_history.still_step) / STEPS_PER_STALLED_US;
    return pawl_after_us(bound_us - MIN(bound_us, machine.stalled_us),
                         order->may_stall_more ? run_us : 0);
}

static bool can_stall(void)
{
    const uint64_t arrival_us = next_arrival_us();
    if (arrival_us == PAWL_NEVER_US || handover_is_under_way() || delays_repeat_point()) {
        return false;
    }
    if (time_until(arrival_us) > stall_left_us()) {
        machine_given.job->progress.stalled = true;
        return false;
    }
    return is_within_horizon() && may_preempt();
}

static bool may_have_mishap(void)
{
    return is_within_horizon() && (!machine_given.rules->bounds_mishaps || may_preempt());
}

static bool can_cut(void)
{
    return restart_can_cut() && may_have_mishap();
}

static bool can_fault(void)
{
    return parts_count_faults() && may_have_mishap();
}

/* Ranges of delays multiply, so only a few of a schedule's end early. */
static bool can_proceed(void)
{
    if (!stimuli_can_proceed()) {
        return false;
    }
    const bool is_over = machine.stimuli != STIMULUS_LOOSE && machine.moment != MOMENT_REACHED &&
                         machine.early_ranges > machine_given.rules->preemptions;
    machine_given.omitted->withheld |= is_over;
    machine_given.omitted->withheld_ranges |= is_over;
    return !is_over;
}

/* A lag ends before whatever is due, since a stall goes as far as that. */
static uint64_t lag_us(void)
{
    const uint64_t room_us = time_until(idle_due_us());
    const uint64_t bound_us = machine_given.job->order.stall_us;
    return MIN(MIN(bound_us - MIN(bound_us, machine.stalled_us), LAG_MAX_US), room_us - !!room_us);
}

static bool can_lag(bool has_just_read)
{
    return has_just_read && machine_given.rules->offers_lags && !machine.lags &&
           machine_history.clock_reads < LAGGING_READS_MAX && !machine.clock_spinner && lag_us() &&
           is_within_horizon() && may_preempt();
}

static unsigned count_rotations(bool is_unreduced)
{
    const bool is_wanted = subject.has_threads && (is_unreduced || !rotation_has_just_ended());
    const unsigned count = is_wanted ? rotation_count_equals() : 0;
    return count && may_preempt() ? count : 0;
}

/* Shards and samples do not try all that is offered. */
static bool commutes(bool has_others)
{
    const job_order *order = &machine_given.job->order;
    return !order->unreduced && order->shards == 1 && order->mode == JOB_EXHAUST &&
           commute_covers(has_others);
}

bool moves_are_possible(void)
{
    if (count_rotations(machine_given.job->order.unreduced)) {
        return true;
    }
    const bool has_others = can_proceed() || can_cut() || can_fault() || can_stall() ||
                            can_lag(machine_history.has_read_clock);
    return (has_others || pawl_injection_sources) && !commutes(has_others);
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
    return can_fire(false) || stimuli_can_proceed();
}

bool moves_are_hastened(void)
{
    return subject.waits > machine_given.rules->horizon && idle_due_us() != PAWL_NEVER_US &&
           machine.moment != MOMENT_REACHED && !pawl_player_judges();
}

bool subject_is_owed_firing(void)
{
    return moves_can_fire();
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
    if (can_proceed()) {
        add(offer, MOVE_PROCEED, 0);
    }
}

static void add_mishaps(move_offer *offer, bool offers_all)
{
    const unsigned tears = (offers_all ? restart_can_cut() : can_cut()) ? pawl_parts_tears() : 0;
    for (unsigned tear = 0; tear < tears; tear++) {
        add(offer, MOVE_CUT, tear);
    }
    const unsigned faults = offers_all || can_fault() ? parts_count_faults() : 0;
    for (unsigned fault = 0; fault < faults; fault++) {
        add(offer, MOVE_FAULT, fault);
    }
}

/* A step that judges may be waiting for a firing, which is then no interruption, and comes first.
 */
static void offer_while_idle(move_offer *offer, bool offers_all)
{
    const uint64_t due_us = idle_due_us();
    const bool may_sleep =
        due_us != PAWL_NEVER_US && (offers_all || !moves_can_fire() || is_within_horizon());
    offer->is_free = !may_sleep || pawl_player_judges();
    if (!offer->is_free) {
        add(offer, MOVE_NONE, 0);
    }
    add_firings(offer, true);
    if (offer->is_free && (may_sleep || !offer->count)) {
        add(offer, MOVE_NONE, 0);
    }
    const bool may_fire_later = may_sleep && offer->count > 1 && time_until(due_us) > 1;
    machine_given.job->progress.skipped_moments |= may_fire_later && !machine.stimuli;
    /* With no bound on stalls, a firing and then a stall do the same. */
    if (may_fire_later && machine_given.job->order.stall_us != JOB_UNBOUNDED) {
        add(offer, MOVE_APPROACH, 0);
    }
    /* No step waits for a fault. */
    offer->is_free &= offer->count > 1 || !parts_count_faults();
    add_mishaps(offer, offers_all);
}

static void list_numbers(move_offer *offer, uint32_t moment_parts)
{
    offer->is_choice = true;
    offer->is_free = machine.stop == STOP_CHOICE;
    offer->count = offer->is_free ? machine.choices : MAX(moment_parts, 1);
    offer->pitch = offer->is_free ? 1 : MOMENT_PARTS_MAX / offer->count;
}

static void offer_at_point(move_offer *offer, bool offers_all)
{
    const bool is_unreduced = offers_all || machine_given.job->order.unreduced;
    add(offer, MOVE_NONE, 0);
    add_firings(offer, machine.sees_pending || is_unreduced);
    add_mishaps(offer, offers_all);
    if (offers_all ? next_arrival_us() != PAWL_NEVER_US : can_stall()) {
        add(offer, MOVE_STALL, 0);
    }
    if (offers_all || can_lag(machine_history.had_read_clock)) {
        add(offer, MOVE_LAG, 0);
    }
    for (unsigned places = count_rotations(is_unreduced); places; places--) {
        add(offer, MOVE_ROTATE, places);
    }
}

/* A rotation is no code of the firmware's, so what it touches is not known. */
static void drop_commuting(move_offer *offer)
{
    const move_kind last = offer->options[offer->count - 1].kind;
    if (last == MOVE_NONE || last == MOVE_ROTATE || machine.sees_pending) {
        return;
    }
    if (commutes(last != MOVE_FIRE)) {
        offer->count = 1;
    } else {
        machine_history.offered = last;
    }
}

void moves_go_on(void)
{
    if (machine_history.offered) {
        commute_note_tried(machine_history.offered != MOVE_FIRE);
        /* A fault does the same wherever it is placed before its transfer's first byte. */
        if (parts_count_faults()) {
            pawl_parts_spare_transfer();
        }
    }
}

static void list_moves(move_offer *offer, bool offers_all)
{
    offer->count = 0;
    offer->is_choice = offer->is_free = false;
    if (machine.stop == STOP_CHOICE || machine.stop == STOP_MOMENT) {
        const subject_rules *rules = machine_given.rules;
        list_numbers(offer, offers_all                        ? MOMENT_PARTS_MAX
                            : subject.waits <= rules->horizon ? rules->moment_parts
                                                              : 0);
    } else if (machine.moment == MOMENT_REACHED) {
        offer->is_free = true;
        add_firings(offer, true);
    } else if (machine.stop == STOP_IDLE) {
        offer_while_idle(offer, offers_all);
    } else {
        offer_at_point(offer, offers_all);
    }
}

void subject_offer(move_offer *offer)
{
    list_moves(offer, false);
    if (machine.stop == STOP_POINT && !offer->is_free) {
        drop_commuting(offer);
    }
    if (offer->count > 1 && !machine_given.job->progress.coverage.has_choices) {
        machine_given.job->progress.coverage.has_choices = true;
    }
}

void subject_offer_all(move_offer *offer)
{
    list_moves(offer, true);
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
    machine_history.woken_by = is_waiting ? WOKEN_BY_FIRING : WOKEN_BY_OTHER;
    story_firing(firing, is_waiting);
    if (firing.event) {
        coverage_note_hardware((uint32_t)(uintptr_t)firing.event);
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

void moves_allow_lateness(void)
{
    if (subject.has_steps) {
        machine_touch_player();
        pawl_player_allow(pawl_after_us(MAX(machine_given.job->order.stall_us, machine.stalled_us),
                                        board_slack_us() + pace_slack_us()));
    }
}

static void count_stall(uint64_t delay_us)
{
    if (machine_given.job->order.stall_us != JOB_UNBOUNDED) {
        machine.stalled_us += delay_us;
    }
    if (delay_us) {
        moves_allow_lateness();
    }
}

void moves_stall(void)
{
    const uint64_t arrival_us = next_arrival_us();
    const uint64_t delay_us = time_until(arrival_us);
    const bool is_hardwares = board_due_us() == arrival_us;
    story_stall(delay_us, is_hardwares);
    subject.waits += is_hardwares;
    subject.preemptions++;
    count_stall(delay_us);
    /* The scenario's delays come first, and then the one thing that arrives. */
    const uint64_t stimuli = subject.stimuli;
    while (stimuli == subject.stimuli && !restart_is_due && idle_due_us() <= arrival_us &&
           (!is_hardwares || board_due_us() == arrival_us)) {
        machine_advance(PAWL_NEVER_US);
    }
}

void moves_expect_clock_read(void)
{
    machine_history.has_read_clock = true;
}

void moves_note_clock_read(void)
{
    job_progress *progress = &machine_given.job->progress;
    progress->reads_clock = true;
    progress->rereads_clock |= machine_history.clock_reads++;
    machine_history.has_read_clock = true;
    const uint64_t delay_us = machine.lags ? lag_us() : 0;
    machine.lags = false;
    if (delay_us) {
        story_lag(delay_us);
        count_stall(delay_us);
        machine_advance(board_now_us() + delay_us);
    }
}

void moves_forget_clock_read(void)
{
    machine.lags = machine_history.has_read_clock = false;
}
