/* A scenario's stimuli that have no fixed time: behind a range of delays, or set loose. */
#include "commute.h"
#include "machine.h"
#include "story.h"
#include "support/hash.h"

#include <pawl/harness/player_link.h>

/* Steps at time 0 wait for start-up. */
uint64_t stimuli_find_next(subject_stimulus *next)
{
    pawl_message step;
    const uint64_t due_us = machine.has_waited || pawl_player_due_us > board_now_us()
                                ? pawl_player_stimulus_us(&step)
                                : PAWL_NEVER_US;
    if (due_us != PAWL_NEVER_US) {
        uint64_t kind = hash_add_two(step.kind, step.step.pin, step.step.level);
        kind = hash_add_two(kind, step.step.part, step.step.least_us);
        for (size_t i = 0; step.kind == PAWL_STEP_SET_CONTROL && i < step.text.length; i++) {
            kind = hash_add(kind, (uint8_t)step.text.bytes[i]);
        }
        const bool is_contact =
            step.kind == PAWL_STEP_SET_PIN || step.kind == PAWL_STEP_SET_CONTROL;
        const uint64_t mark = is_contact ? step.step.most_us : 0;
        *next = (subject_stimulus){pawl_client_time(due_us),
                                   kind,
                                   pawl_player_doing() == PAWL_PLAYER_MAY_GO_ON,
                                   mark == PAWL_ONLY_BOUNCES,
                                   {0}};
        for (uint64_t back = 0; mark > PAWL_ONLY_BOUNCES && back < 2; back++) {
            next->last_edges_us[back] = step.step.duration_us * (mark - back) / mark;
        }
    }
    return due_us;
}

bool subject_can_loosen(subject_stimulus *next)
{
    return subject.has_steps && machine.stimuli == STIMULI_ON_TIME && machine.stop <= STOP_IDLE &&
           machine.moment != MOMENT_REACHED && stimuli_find_next(next) != PAWL_NEVER_US;
}

/* Only a stimulus can tell where in running code a range has ended. */
bool stimuli_can_proceed(void)
{
    if (machine.stimuli == STIMULUS_LOOSE) {
        return true;
    }
    if (!subject.has_steps || pawl_player_doing() != PAWL_PLAYER_MAY_GO_ON) {
        return false;
    }
    machine_given.job->progress.has_ranges = true;
    subject_stimulus next;
    return machine.activity != MACHINE_RUNS || machine.moment == MOMENT_REACHED ||
           stimuli_find_next(&next) == pawl_player_due_us;
}

void stimuli_loosen(void)
{
    subject_stimulus next = {0};
    const uint64_t due_us = stimuli_find_next(&next);
    if (next.is_ranged) {
        machine_history.range_us[0] = board_now_us() + (due_us - pawl_player_due_us);
        machine_history.range_us[1] = due_us + 1;
    }
    story_loosen(next.due_us);
    machine_touch_player();
    commute_note_disturbance();
    machine_history.offered = MOVE_NONE;
    machine.stimuli = STIMULUS_LOOSE;
    pawl_player_due_us = PAWL_NEVER_US;
}

void stimuli_proceed(void)
{
    const bool is_loose = machine.stimuli == STIMULUS_LOOSE;
    const uint64_t *range_us = machine_history.range_us;
    subject.has_kept_range |=
        is_loose && board_now_us() >= range_us[0] && board_now_us() < range_us[1];
    story_proceed(is_loose, machine.stop == STOP_IDLE);
    machine.early_ranges += !is_loose && machine.early_ranges < UINT8_MAX;
    machine.stimuli = !is_loose                ? machine.stimuli
                      : subject.has_kept_range ? STIMULUS_IN_RANGE
                                               : STIMULUS_MOVED;
    machine.moment = machine.moment == MOMENT_REACHED ? MOMENT_USED : machine.moment;
    machine_touch_player();
    do {
        pawl_player_hasten();
    } while (is_loose && pawl_player_doing() != PAWL_PLAYER_STIMULATES);
    for (const uint64_t before = subject.stimuli; before == subject.stimuli &&
                                                  pawl_player_doing() == PAWL_PLAYER_STIMULATES &&
                                                  pawl_player_due_us <= board_now_us();) {
        machine_advance(PAWL_NEVER_US);
    }
}
