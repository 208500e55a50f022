/* Steps are written for typical times, and one that lost patience would end the run and hide what a
   slow erase does to the firmware. So they are passed over, and the scenario outlasts the erase. */
#include "wear.h"

#include "machine.h"
#include "machine/state.h"

#include <glib.h>
#include <pawl/harness/wear.h>

/* An erase may be for a stimulus this long ago, though others have come since. */
enum { CAUSE_WITHIN_US = 200000 };

static uint64_t first_stimulus = UINT64_MAX;
static uint64_t blocked_until_us;

/* Of this schedule, up to `subject.stimuli`. */
static uint64_t stimulus_us[JOB_ERASING_STIMULI_MAX];

void wear_start(void)
{
    state_add_history(&blocked_until_us, sizeof blocked_until_us);
}

void wear_note_stimulus(void)
{
    if (subject.stimuli < JOB_ERASING_STIMULI_MAX) {
        stimulus_us[subject.stimuli] = board_now_us();
    }
}

static void note_erase(job_erases *seen)
{
    seen->is_behind[subject.stimuli] = true;
    for (uint64_t cause = subject.stimuli; cause; cause--) {
        const uint64_t lead_us = board_now_us() - stimulus_us[cause];
        if (cause != subject.stimuli && lead_us > CAUSE_WITHIN_US) {
            return;
        }
        if (seen->lead_counts[cause] < JOB_ERASE_LEADS_MAX && lead_us <= UINT32_MAX) {
            seen->leads_us[cause][seen->lead_counts[cause]++] = (uint32_t)lead_us;
        }
    }
}

static bool is_worn(uint32_t erase_us, bool blocks)
{
    job_progress *progress = &machine_given.job->progress;
    progress->writes_flash = true;
    if (erase_us && progress->erases.are_wanted && subject.stimuli < JOB_ERASING_STIMULI_MAX) {
        note_erase(&progress->erases);
    }
    const bool has_worn = subject.stimuli >= first_stimulus;
    if (erase_us && has_worn && subject.has_steps && !wear_is_overtime()) {
        machine_touch_player();
        pawl_player_forbear(board_now_us() + erase_us);
        blocked_until_us = blocks ? board_now_us() + erase_us : blocked_until_us;
    }
    return has_worn;
}

bool wear_is_overtime(void)
{
    return first_stimulus != UINT64_MAX && pawl_player_doing() == PAWL_PLAYER_ENDS &&
           board_now_us() > pawl_player_step_start_us() && board_now_us() >= blocked_until_us;
}

void wear_begin(const job_conditions *conditions)
{
    first_stimulus = conditions->flags & JOB_WORN ? conditions->flags >> JOB_FLAG_BITS : UINT64_MAX;
    pawl_flash_is_worn = is_worn;
}
