/* Takes the place of main, and does the job. */
#include "atomicity.h"
#include "library.h"
#include "link.h"
#include "loops.h"
#include "search.h"
#include "stacks.h"

enum { CONTROL_STOPS = 64, CONTROL_BLOCKS = 20000 };

typedef struct {
    bool is_cut; /* In a loop, at a place that may vary with what has been learnt. */
    uint64_t course;
    uint64_t memory;
} control;

/* A short schedule that takes what it is offered, at stops that no learning changes. */
static control run_control(void)
{
    const uint64_t work_limit = pawl_spin.work_limit;
    pawl_search_rewind();
    pawl_stacks_clear_dead();
    pawl_spin.work_limit = (pawl_spin.has_steps ? 0 : pawl_spin.blocks) + CONTROL_BLOCKS;
    uint64_t course = 0;
    for (unsigned stops = 0; stops < CONTROL_STOPS && pawl_machine.stop <= PAWL_STOP_CHOICE;
         stops++) {
        pawl_offer offer;
        pawl_moves_offer(&offer, true);
        const uint32_t index = offer.count > 1 ? 1 + stops % (offer.count - 1) : 0;
        course = pawl_digest(course, pawl_machine.course.steps);
        pawl_machine.quiet_until = UINT64_MAX;
        pawl_machine.forced = pawl_machine.course.steps + 1 + stops / 2;
        pawl_search_take(pawl_offered(&offer, index), index && !offer.is_free);
    }
    pawl_spin.work_limit = work_limit;
    const bool has_ended = pawl_machine.stop == PAWL_STOP_END;
    return (control){!has_ended && pawl_machine.stop > PAWL_STOP_CHOICE,
                     pawl_digest(course, has_ended ? pawl_machine.verdict : 0),
                     pawl_machine_memory_digest()};
}

static bool take_same_course(control first, control second)
{
    return first.is_cut || second.is_cut || first.course == second.course;
}

static void require_deterministic(bool is_alike)
{
    if (!is_alike) {
        pawl_host_refuse(
            "the firmware is not deterministic: one schedule, run twice, came out in two ways");
    }
}

/* Padding that firmware copies from its stack holds what the hooks left there, and that changes as
   they learn. So memory must be alike only between two runs that learn nothing. */
static control check_control(void)
{
    const control first = run_control();
    const control second = run_control();
    require_deterministic(take_same_course(first, second) &&
                          (first.memory == second.memory || second.memory == run_control().memory));
    return first;
}

static _Noreturn void search(void)
{
    pawl_job *job = pawl_job_in_hand;
    pawl_search_start();
    const control before = check_control();
    if (job->order.atomicity) {
        pawl_atomicity_start(pawl_findings_add_triple);
        pawl_access_observer = pawl_atomicity_access;
    }

    if (job->order.mode == PAWL_JOB_SAMPLE) {
        pawl_sample();
    } else {
        pawl_exhaust();
    }
    if (pawl_findings_failure()) {
        pawl_shrink();
    }

    pawl_machine.preemptions_allowed = PAWL_JOB_UNBOUNDED;
    pawl_moments.parts = 0;
    pawl_access_observer = NULL;
    require_deterministic(take_same_course(before, run_control()));
    job->news.has_ended = true;
    job->news.elapsed_us = pawl_search_clock_us() - pawl_search.start_us;
    pawl_link_conclude(PAWL_VERDICT_PASSED, "");
}

/* The firmware's constructors come after this, and may use hooks and the heap. */
void pawl_sim_spin_start(void)
{
    pawl_job_open();
    pawl_sharing_start(pawl_job_in_hand->order.workers > 1);
    pawl_access_start();
    pawl_heap_start();
    pawl_loops_restart();
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker names these. */

int __real_main(int argc, char **argv);

int __wrap_main(void)
{
    static char *arguments[] = {"firmware", NULL};
    pawl_access_settle();
    pawl_machine_start(__real_main, arguments);
    pawl_link_is_through = false;
    if (pawl_job_in_hand->order.mode == PAWL_JOB_REPLAY) {
        pawl_replay();
    }
    search();
}

/* NOLINTEND(bugprone-reserved-identifier) */
