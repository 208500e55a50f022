/* Most code between two sleeps is so short that its time does not matter, and scenarios rely on
   that for their exact times. So code may run ahead of a chip by as much as a step on a device
   waits for busy firmware, and any time that passes pays that back. Only beyond that lead does it
   take time, at an instruction a cycle: no chip at that clock is faster. */
#include "pace.h"

#include "loops.h"
#include "machine.h"
#include "machine/models.h"
#include "machine/nvic.h"
#include "machine/state.h"
#include "machine/systick.h"
#include "restart.h"
#include "story.h"

#include <glib.h>
#include <pawl/harness/grace.h>

enum {
    USUAL_MHZ = 150, /* The RP2350's. */
    LEAD_STEPS = PAWL_GRACE_US * USUAL_MHZ,
    SLICE_STEPS = 2400,
    SLICES_PER_STOP = 1024,
};

static struct {
    uint64_t first_step, counted_step;
    uint32_t lead;   /* In steps. */
    uint16_t slices; /* Of the running computation. */
    bool has_charged;
    uint8_t unused;
} pace;

void pace_start(void)
{
    pace.first_step = pace.counted_step = cpu_history.step;
    state_add_history(&pace, sizeof pace);
}

static uint32_t steps_per_us(void)
{
    enum { MEGA = 1000000 };
    return (systick_stated_hz() + MEGA - 1) / MEGA ?: USUAL_MHZ;
}

/* Steps at time 0 wait longer for start-up, as they do on a device. */
static bool is_starting(void)
{
    return subject.has_steps && !machine.has_waited && !subject_time_us() &&
           cpu_history.step - pace.first_step < PAWL_START_UP_GRACE_US * steps_per_us();
}

static void plan_look(void)
{
    const uint32_t left = LEAD_STEPS - MIN(pace.lead, LEAD_STEPS);
    machine_plan_look(LOOK_FOR_PACE, cpu_history.step + MAX(left, SLICE_STEPS), 0);
}

void pace_enable(void)
{
    plan_look();
}

void pace_count(uint64_t passed_us)
{
    const uint64_t lead = pace.lead + cpu_history.step - pace.counted_step;
    pace.counted_step = cpu_history.step;
    if (lead > LEAD_STEPS) {
        machine_given.job->progress.computes = true;
    }
    const uint64_t paid = passed_us ? MIN(passed_us, lead) * steps_per_us() : 0;
    pace.slices = machine_runs_code() ? pace.slices : 0;
    pace.lead = (uint32_t)MIN(lead - MIN(paid, lead), 2 * LEAD_STEPS);
}

uint64_t pace_slack_us(void)
{
    return pace.has_charged ? PAWL_SLACK_US : 0;
}

/* A step that only looks on must not make the slice cheaper. */
void pace_pass_until(uint64_t end_us)
{
    const uint64_t stimuli = subject.stimuli;
    do {
        machine_advance(end_us);
    } while (board_now_us() < end_us && !nvic_is_due() && stimuli == subject.stimuli &&
             !restart_is_due);
}

/* As on a device, the firmware gets a grace before a step that falls due, and behind a stimulus. */
static void charge(void)
{
    const uint64_t start_us = board_now_us(), stimuli = subject.stimuli;
    const uint64_t step_us = pawl_player_due_us > start_us ? pawl_player_due_us : PAWL_NEVER_US;
    if (!pace.has_charged) {
        pace.has_charged = true;
        moves_allow_lateness();
    }
    const uint64_t end_us = MIN(start_us + MAX(SLICE_STEPS / steps_per_us(), 1), step_us);
    story_pace(end_us - start_us, steps_per_us());
    pace_pass_until(end_us);
    if (board_now_us() == step_us || stimuli != subject.stimuli) {
        pace.lead = 0;
    }
}

/* A stimulus waits longest if it comes as a computation begins, so that is a stop. Firmware that is
   too slow may never sleep again: that is no endless loop, and the search must get to end it. */
static void keep_in_hand(void)
{
    loops_begin();
    if (pace.slices++ % SLICES_PER_STOP == 0) {
        cpu_stops.forced = cpu_history.step;
        cpu_attend();
    }
}

void pace_look(void)
{
    if (cpu_history.step < machine_history.look_steps[LOOK_FOR_PACE]) {
        return;
    }
    pace_count(0);
    if (is_starting()) {
        pace.lead = 0;
    } else if (pace.lead >= LEAD_STEPS && !machine_is_in_hardware() && !models_is_mid_access()) {
        charge();
        keep_in_hand();
    }
    plan_look();
}
