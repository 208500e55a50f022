#include "conditions.h"

enum {
    WAITS_WITHOUT_END = 1024,
    STEPS_PER_STOP = 1 << 20,
    /* Of the plainest schedule, beside any effort. A worn flash is polled for longer. */
    RUNS_AT_LEAST = 10,
};

run_outcome conditions_run(job_conditions conditions)
{
    schedule_set_conditions(conditions);
    schedule_rewind();
    schedule_run_quietly();
    const bool is_endless = !subject.has_steps && search.job->progress.lifetime.never_returns;
    while (search_goes_on() && (stop_is_step(subject.stop) || subject.stop == STOP_SPIN)) {
        move plainest = {subject.step, MOVE_WAIT, 0};
        if (stop_is_step(subject.stop)) {
            move_offer offer;
            subject_offer(&offer);
            plainest = offered_move(&offer, 0);
        }
        if (is_endless && subject.waits > WAITS_WITHOUT_END && subject.stop != STOP_SPIN) {
            plainest = (move){subject.step, MOVE_CLOSE, 0};
        }
        search.rules.forced = subject.step + STEPS_PER_STOP;
        schedule_take(plainest, false);
    }
    schedule_count();
    return subject.stop != STOP_END ? RUN_IS_CUT_SHORT
           : subject.has_failed     ? RUN_FAILS
                                    : RUN_PASSES;
}

static void run_worn_from(uint32_t stimuli)
{
    if (conditions_run((job_conditions){.flags = JOB_WORN | stimuli << JOB_FLAG_BITS}) ==
        RUN_FAILS) {
        schedule_keep_failure();
    }
}

void conditions_sweep(void)
{
    job_progress *progress = &search.job->progress;
    const job_sweep usual = progress->sweep;
    if (search_goes_on()) {
        sweep(0, 1);
    }
    progress->sweep = usual;
}

/* One slow erase may put a scenario out of step, so that it never gets to the next. So the wear
   also sets in just before each. */
static void try_worn_flash(void)
{
    for (uint32_t stimuli = 0; stimuli < JOB_ERASING_STIMULI_MAX && search_goes_on(); stimuli++) {
        if (!stimuli || search.job->progress.erases.is_behind[stimuli]) {
            run_worn_from(stimuli);
        }
    }
    if (subject.has_steps && !search.job->order.keeps_stimuli_on_time && search_goes_on()) {
        schedule_set_conditions((job_conditions){.flags = JOB_WORN | 1 << JOB_FLAG_BITS});
        conditions_sweep();
    }
}

/* The sweep then has each firing and stimulus come while the code computes. */
static void try_paced_code(void)
{
    job_progress *progress = &search.job->progress;
    if (conditions_run((job_conditions){.flags = JOB_PACED}) == RUN_FAILS) {
        findings_add_failure();
    }
    conditions_sweep();
    progress->is_paced_in_part = !search_goes_on();
}

bool conditions_allot(uint64_t plain_work)
{
    search.work_bound = subject_work + RUNS_AT_LEAST * plain_work + search.job->order.effort;
    return !search.shared->must_end;
}

void conditions_try(void)
{
    const job_order *order = &search.job->order;
    job_progress *seen = &search.job->progress;
    const bool may_pace = seen->computes && order->stall_us;
    const bool may_wear = seen->writes_flash && !order->has_typical_flash;
    const bool may_wrap = seen->reads_clock ||
                          (seen->has_tick && (subject.has_steps || seen->lifetime.never_returns));
    if (order->is_brief || order->atomicity ||
        !(may_pace || may_wear || seen->has_floating_input || may_wrap)) {
        return;
    }
    const uint64_t first_work = subject_work;
    seen->erases.are_wanted = true;
    if (conditions_run((job_conditions){0}) == RUN_FAILS) {
        findings_add_failure();
    }
    const uint64_t plain_work = subject_work - first_work;
    seen->erases.are_wanted = false;
    if (may_pace && conditions_allot(plain_work)) {
        try_paced_code();
    }
    if (may_wear && conditions_allot(plain_work)) {
        try_worn_flash();
    }
    if (seen->has_floating_input && conditions_allot(plain_work) &&
        conditions_run((job_conditions){.flags = JOB_FLOATS}) == RUN_FAILS) {
        findings_add_failure();
    }
    if (may_wrap && conditions_allot(plain_work)) {
        wraps_try(plain_work);
    }
    search.work_bound = UINT64_MAX;
    if (!findings_failure()) {
        schedule_set_conditions((job_conditions){0});
    }
}
