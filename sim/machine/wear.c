#include "wear.h"

#include "machine.h"

#include <pawl/harness/wear.h>

static uint64_t first_stimulus = UINT64_MAX;

static bool is_worn(bool erases)
{
    job_progress *progress = &machine_given.job->progress;
    progress->writes_flash = true;
    if (erases && subject.stimuli < JOB_ERASING_STIMULI_MAX) {
        progress->erasing_stimuli[subject.stimuli] = true;
    }
    return subject.stimuli >= first_stimulus;
}

void wear_begin(const job_conditions *conditions)
{
    first_stimulus =
        conditions->flags & JOB_WORN ? conditions->flags >> JOB_CONDITION_BITS : UINT64_MAX;
    pawl_flash_is_worn = is_worn;
}
