/* Firmware that waits: asleep, in a loop, or in declared work. Time passes here, unless a firing
   comes first. */
#include "dead_ends.h"
#include "link.h"
#include "loops.h"
#include "machine.h"
#include "machine/nvic.h"
#include "parts.h"
#include "restart.h"
#include "rotation.h"
#include "story.h"
#include "tasks.h"

#include <glib.h>

/* A sleep that has no end is cut on a logarithmic scale, from a microsecond to over an hour. */
enum { OCTAVES = 32, OCTAVE_PARTS = MOMENT_PARTS_MAX / OCTAVES };

enum {
    WAITS_PER_KEEP_ALIVE = 1024,
    FIRST_LOCK_CHECK = 8,
    WORK_OF_TICK = 2000,
    RESUMED_WAITS_MAX = 16,
    WAITS_BEFORE_CLOSING = 1024,
};

uint64_t idle_due_us(void)
{
    return MIN(board_due_us(), pawl_player_due_us);
}

/* ---- Declared work. What is left of it lies in the call's result. ---- */

static uint64_t work_left_us(void)
{
    return cpu_get(0) | (uint64_t)cpu_get(1) << 32;
}

static void count_work(uint64_t left_us, uint64_t start_us)
{
    left_us -= MIN(left_us, board_now_us() - start_us);
    cpu_set(0, (uint32_t)left_us);
    cpu_set(1, (uint32_t)(left_us >> 32));
    machine.activity = MACHINE_RUNS;
    loops_rest();
}

static void do_work(void)
{
    const uint64_t left_us = work_left_us();
    const uint64_t start_us = board_now_us();
    if (!machine_advance(pawl_after_us(start_us, left_us))) {
        machine_fail(PAWL_FAULT_LIVELOCK, "this work never ends");
    }
    count_work(left_us, start_us);
}

/* ---- Moments within a wait ---- */

uint64_t subject_wait_left_us(void)
{
    const uint64_t limit_us = machine.activity == MACHINE_WORKS ? work_left_us() : PAWL_NEVER_US;
    const uint64_t due_us = MIN(idle_due_us(), board_watchdog_us());
    return due_us == PAWL_NEVER_US ? limit_us : MIN(limit_us, due_us - MIN(due_us, board_now_us()));
}

static uint64_t delay_at(uint32_t place, uint64_t whole_us)
{
    if (whole_us == PAWL_NEVER_US) {
        const uint64_t within_octave = OCTAVE_PARTS + place % OCTAVE_PARTS;
        return (within_octave << place / OCTAVE_PARTS) / OCTAVE_PARTS;
    }
    return MAX(1, (uint64_t)((__uint128_t)whole_us * place / MOMENT_PARTS_MAX));
}

static bool has_moments(void)
{
    return machine_given.is_searched && machine.moment == MOMENT_UNUSED && moves_can_fire() &&
           subject_wait_left_us() >= 2;
}

bool subject_has_moments(void)
{
    return machine.stop == STOP_MOMENT || (machine.stop == STOP_IDLE && has_moments());
}

/* It is a step whether or not the search wants to stop there. */
static bool stops_for_moment(void)
{
    if (!has_moments()) {
        return false;
    }
    machine_given.job->progress.has_moments |= !machine.stimuli;
    const uint32_t parts = machine_given.rules->moment_parts;
    if (!parts && cpu_history.step < cpu_stops.forced) {
        cpu_disturb();
        return false;
    }
    machine_given.omitted->has_coarse_moments |= parts < subject_wait_left_us();
    return machine_stop(STOP_MOMENT);
}

static void note_starved_step(void)
{
    if (subject.has_steps && pawl_player_judges() && moves_can_fire()) {
        machine.starved_step = (uint32_t)pawl_player_step_index() + 1;
    }
}

bool idle_has_starved_step(void)
{
    return machine.starved_step &&
           (pawl_injection_sources || machine.starved_step == pawl_player_step_index() + 1);
}

bool idle_answer_moment(uint32_t place)
{
    const uint64_t start_us = board_now_us();
    cpu_disturb();
    if (place) {
        const uint64_t delay_us = delay_at(place, subject_wait_left_us());
        story_delay(delay_us);
        machine_advance(start_us + delay_us);
        machine.moment = MOMENT_REACHED;
    }
    if (machine.activity != MACHINE_WORKS) {
        if (place) {
            note_starved_step();
        }
        return machine_stop(STOP_IDLE);
    }
    if (!place) {
        do_work();
        return false;
    }
    count_work(work_left_us(), start_us);
    machine.sees_pending = true;
    return machine_stop(STOP_POINT);
}

/* ---- Waits ---- */

/* Under round robin the alarm is always set, so threads that only spin look as if they woke. */
bool idle_stop_overworked(void)
{
    if (machine_history.spun_slices > subject.waits / 2) {
        subject.was_overworked = true;
        machine_fail(PAWL_FAULT_LIVELOCK, PAWL_SPINS_IN_TURN);
    }
    return machine_stop(STOP_OVERWORK);
}

/* Returns true if the schedule has had too many. */
static bool count_wait(void)
{
    moves_forget_clock_read();
    const bool is_spun = machine.activity == MACHINE_SPINS && tasks_have_threads();
    machine_history.spun_slices =
        is_spun && tasks_have_slices() ? machine_history.spun_slices + 1 : 0;
    machine_given.job->progress.spins_in_turn |= machine_history.spun_slices;
    if (++subject.waits % WAITS_PER_KEEP_ALIVE == 0) {
        link_keep_alive();
    }
    /* A tick takes so few instructions that the work limit would take minutes to reach. */
    if (!machine_given.is_searched && machine_is_foreign() && !subject.has_steps &&
        subject.waits > machine_given.setup->work_limit / WORK_OF_TICK) {
        machine_fail(PAWL_FAULT_LIVELOCK, PAWL_OVERWORKED(false));
    }
    return machine_given.is_searched && subject.waits >= JOB_WAITS_MAX && !subject.has_steps &&
           !link_is_trial();
}

/* Firmware without steps is looked at once it has run for long, rather than when it is overworked.
   A replay waits until it has made all its moves. */
static bool closes(void)
{
    if (!machine_given.is_searched || machine.has_closed) {
        return false;
    }
    return subject.has_steps ? pawl_player_doing() == PAWL_PLAYER_ENDS
                             : subject.waits >= WAITS_BEFORE_CLOSING && !moves_can_fire() &&
                                   machine_given.rules->forced == UINT64_MAX;
}

bool idle_answer_closing(void)
{
    machine.has_closed = true;
    return machine.activity == MACHINE_WORKS && idle_work();
}

bool idle_work(void)
{
    machine.activity = MACHINE_WORKS;
    if (!machine_is_in_hardware()) {
        story_work(work_left_us());
        if (closes()) {
            return machine_stop(STOP_CLOSING);
        }
        if (count_wait()) {
            return idle_stop_overworked();
        }
        machine_given.job->progress.skipped_moments |= moves_can_fire() && !machine.stimuli;
        if (stops_for_moment()) {
            return true;
        }
    }
    do_work();
    return false;
}

/* On a chip a few microseconds do this over hours. A long sleep gets more, so that timers move
   against each other within few sleeps; and yet so little that no rate is off by much. */
static void wake_late(uint64_t slept_us)
{
    enum { SHARE = 256, LEAST_US = 2, MOST_US = 100 };
    const uint64_t late_us =
        MIN(CLAMP(slept_us / SHARE, LEAST_US, MOST_US), machine_given.job->order.stall_us);
    for (const uint64_t end_us = board_now_us() + late_us;
         board_now_us() < end_us && !restart_is_due;) {
        machine_advance(end_us);
    }
}

static void let_time_pass(void)
{
    if (machine.activity == MACHINE_SPINS) {
        if (!loops_may_wait() || !machine_advance(PAWL_NEVER_US)) {
            loops_fail();
        }
        machine.activity = MACHINE_RUNS;
        loops_rest();
        return;
    }
    const uint64_t start_us = board_now_us();
    if (!machine_advance(PAWL_NEVER_US)) {
        machine_given.job->progress.grounds.has_run_out = true;
        machine_fail(PAWL_FAULT_DEADLOCK, "the firmware sleeps, and nothing is left to wake it");
    }
    if (machine.drifts) {
        wake_late(board_now_us() - start_us);
    }
    loops_wake();
}

/* A wait that goes on behind a firing is still one. So schedules that differ in when the firing
   came have had equally many, and can be merged. */
static void uncount_wait(void)
{
    if (idle_due_us() != PAWL_NEVER_US && machine_history.resumed_waits < RESUMED_WAITS_MAX) {
        machine_history.resumed_waits++;
        subject.waits--;
    }
}

void idle_answer(move_kind kind, uint32_t argument)
{
    if (kind != MOVE_FIRE) {
        note_starved_step();
    }
    subject.hastened += kind == MOVE_FIRE && moves_are_hastened();
    cpu_disturb();
    if (kind == MOVE_DRIFT) {
        story_drift();
        machine.drifts = true;
        machine_touch_player();
        pawl_player_due_us = PAWL_NEVER_US;
    } else if (kind == MOVE_RENEW) {
        subject.waits = 0;
        loops_begin();
    }
    if (kind == MOVE_NONE || kind == MOVE_DRIFT || kind == MOVE_RENEW) {
        machine_history.resumed_waits = 0;
        let_time_pass();
        return;
    }
    uncount_wait();
    if (machine.activity == MACHINE_SPINS) {
        machine.activity = MACHINE_RUNS;
    }
    if (kind == MOVE_FIRE) {
        moves_fire(argument);
    } else if (kind == MOVE_FAULT) {
        parts_inject_fault(argument);
    } else if (kind == MOVE_STALL) {
        parts_shift_phase(argument);
    } else if (kind == MOVE_PROCEED) {
        stimuli_proceed();
    } else {
        machine_advance(idle_due_us() - 1);
    }
    loops_restart();
}

static bool is_woken(void)
{
    return machine.activity == MACHINE_IN_WFI   ? nvic_wakes()
           : machine.activity == MACHINE_IN_WFE ? cpu.has_event || nvic_is_due()
                                                : false;
}

/* A cycle of locks is for good, so a look now and then is enough. */
static void check_locks(void)
{
    if (subject.waits >= FIRST_LOCK_CHECK && !(subject.waits & (subject.waits - 1))) {
        tasks_check_locks();
    }
}

bool idle_wait(void)
{
    if (machine.activity == MACHINE_EXITED) {
        if (pawl_player_due_us == PAWL_NEVER_US) {
            return machine_stop(STOP_END); /* Nothing is left for it to meet. */
        }
        machine_advance(PAWL_NEVER_US);
        return false;
    }
    if (is_woken()) {
        cpu.has_event &= machine.activity != MACHINE_IN_WFE;
        machine.activity = MACHINE_RUNS;
        machine_history.woken_step = cpu_history.step;
        timers_note_wake();
        return false;
    }
    if (machine_is_in_hardware()) {
        let_time_pass();
        return false;
    }
    if (machine_is_foreign()) {
        dead_ends_check_wait();
    }
    if (closes()) {
        return machine_stop(STOP_CLOSING);
    }
    if (count_wait()) {
        return idle_stop_overworked();
    }
    machine.stalled_us = machine.loop_turns = 0;
    machine.has_waited = true;
    machine_history.woken_by = WOKEN_BY_OTHER;
    machine_history.clock_reads = 0;
    rotation_rest();
    check_locks();
    return stops_for_moment() || machine_stop(STOP_IDLE);
}
