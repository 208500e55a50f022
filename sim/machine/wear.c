#include "wear.h"

#include "machine.h"

#include <glib.h>
#include <pawl/harness/wear.h>

enum {
    /* An erase may be for a stimulus this long ago, though others have come since. */
    CAUSE_WITHIN_US = 200000,
    /* From the start of a worn erase until the firmware has had time to answer. */
    HOLD_US = PAWL_NOR_WORN_ERASE_US + PAWL_NOR_ERASE_US,
};

static uint64_t first_stimulus = UINT64_MAX;

/* Of this schedule, up to `subject.stimuli`. */
static uint64_t stimulus_us[JOB_ERASING_STIMULI_MAX];

void wear_note_stimulus(void)
{
    if (subject.stimuli < JOB_ERASING_STIMULI_MAX) {
        stimulus_us[subject.stimuli] = board_now_us();
    }
}

static void note_erase(job_erases *seen)
{
    seen->is_behind[subject.stimuli] = true;
    for (uint64_t cause = subject.stimuli; cause && !seen->lead_us[cause]; cause--) {
        const uint64_t lead_us = board_now_us() - stimulus_us[cause];
        if (cause == subject.stimuli || lead_us <= CAUSE_WITHIN_US) {
            seen->lead_us[cause] = (uint32_t)MIN(lead_us + 1, UINT32_MAX);
        }
    }
}

/* A step that lost patience would end the run, and hide what the erase does to the firmware. */
static bool is_worn(bool erases)
{
    job_progress *progress = &machine_given.job->progress;
    progress->writes_flash = true;
    if (erases && subject.stimuli < JOB_ERASING_STIMULI_MAX) {
        note_erase(&progress->erases);
    }
    if (erases && subject.stimuli >= first_stimulus && subject.has_steps) {
        machine_touch_player();
        pawl_player_hold_judgement(board_now_us() + HOLD_US);
    }
    return subject.stimuli >= first_stimulus;
}

void wear_begin(const job_conditions *conditions)
{
    first_stimulus = conditions->flags & JOB_WORN ? conditions->flags >> JOB_FLAG_BITS : UINT64_MAX;
    pawl_flash_is_worn = is_worn;
}
