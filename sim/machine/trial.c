#include "trial.h"

#include "link.h"
#include "loops.h"
#include "machine.h"
#include "machine/state.h"
#include "support/hash.h"

#include <glib.h>

enum { STEPS_PER_WAIT = 1000, WAITS_THAT_TELL = 64, STEPS_PER_STOP = 16000, STEPS_PER_SPIN = 500 };

static const subject_rules plainly = {
    .forced = UINT64_MAX, .point_filter = NO_POINTS, .horizon = 0, .turns = 1};

static unsigned quarter;

unsigned trial_quarter(void)
{
    return quarter;
}

/* Any choice could be the one that a task waits for. */
static void go_on(void)
{
    if (machine.stop == STOP_CHOICE) {
        machine_move(MOVE_CHOOSE, (uint32_t)(hash_word(subject.step) % machine.choices));
    } else if (machine.stop == STOP_SPIN) {
        machine_move(MOVE_WAIT, 0);
    } else if (machine.stop == STOP_IDLE) {
        move_offer offer;
        subject_offer(&offer);
        loops_begin(); /* The work limit is for schedules. */
        machine_move(offer.options[0].kind, offer.options[0].argument);
    } else if (machine.stop == STOP_LONG) {
        loops_begin();
        machine_run(NULL);
    } else {
        machine_move(MOVE_NONE, 0);
    }
}

static trial_outcome run_on(const trial_plan *plan)
{
    const uint64_t first_step = cpu_history.step;
    uint64_t rest_step = first_step, interval = STEPS_PER_STOP;
    for (;;) {
        const uint64_t spent = MAX(subject.waits, (cpu_history.step - first_step) / STEPS_PER_WAIT);
        if (machine.stop == STOP_END) {
            return TRIAL_UNDECIDED;
        }
        if (spent >= plan->waits) {
            return subject.waits < WAITS_THAT_TELL ? TRIAL_UNDECIDED : TRIAL_RUNS_ON;
        }
        quarter = (unsigned)(spent * TRIAL_QUARTERS / plan->waits);
        if (plan->is_settled && plan->is_settled()) {
            return TRIAL_SETTLED;
        }
        if (machine.stop == STOP_IDLE && idle_due_us() == PAWL_NEVER_US && !moves_can_fire()) {
            return TRIAL_STANDS;
        }
        if (machine.stop == STOP_IDLE) {
            interval = machine.activity == MACHINE_SPINS ? interval : STEPS_PER_STOP;
            rest_step = cpu_history.step;
        }
        const bool waits = plan->takes_code_for_waits && machine.stop == STOP_POINT &&
                           !cpu.vector && cpu_history.step - rest_step >= interval &&
                           loops_can_end();
        interval = waits ? STEPS_PER_SPIN : interval;
        /* Firmware that only works has no stop of its own. */
        cpu_stops = (cpu_stop_rules){cpu_history.step + interval, NO_POINTS, NULL};
        cpu_attend();
        waits ? machine_move(MOVE_WAIT, 0) : go_on();
    }
}

void trial_run(const trial_plan *plan)
{
    const cpu_stop_rules stops = cpu_stops;
    const access_watch watch =
        access_set_watch(plan->observer ? ACCESS_ALL_POINTS : ACCESS_UNWATCHED);
    void (*const observer)(const access_record *made) = access_observer;
    access_observer = plan->observer;
    const machine_settings given = machine_given;
    subject_omissions ignored = {0};
    subject_rules rules = plainly;
    rules.turns = plan->takes_code_for_waits ? UINT64_MAX : rules.turns;
    machine_given.rules = &rules;
    machine_given.omitted = &ignored;
    const bool was_trial = link_is_trial();
    link_set_trial(true);
    state_save();

    machine_touch_player();
    pawl_player_due_us = plan->plays_steps ? pawl_player_due_us : PAWL_NEVER_US;
    subject.waits = 0;
    machine.has_closed = true;
    machine.stop = machine.stop == STOP_OVERWORK ? STOP_CLOSING : machine.stop;
    loops_begin();
    const trial_outcome outcome = run_on(plan);
    if (plan->conclude) {
        plan->conclude(outcome);
    }

    state_pop();
    link_set_trial(was_trial);
    machine_given = given;
    access_observer = observer;
    access_set_watch(watch);
    cpu_stops = stops;
    cpu_attend();
}
