/* Takes the place of main, and does the job. */
#include "atomicity.h"
#include "library.h"
#include "link.h"
#include "loops.h"
#include "search.h"

enum { CONTROL_STOPS = 64, CONTROL_BLOCKS = 20000 };

/* A short schedule that takes what it is offered, at stops that no learning changes. Returns a
   digest of its course. */
static uint64_t run_control(void)
{
    const uint64_t work_limit = pawl_spin.work_limit;
    pawl_search_rewind();
    pawl_spin.work_limit = (pawl_spin.has_steps ? 0 : pawl_spin.blocks) + CONTROL_BLOCKS;
    uint64_t digest = 0;
    for (unsigned stops = 0; stops < CONTROL_STOPS && pawl_machine.stop <= PAWL_STOP_CHOICE;
         stops++) {
        pawl_offer offer;
        pawl_moves_offer(&offer, true);
        const uint32_t index = offer.count > 1 ? 1 + stops % (offer.count - 1) : 0;
        digest = pawl_digest(digest, pawl_machine.course.steps);
        pawl_machine.quiet_until = UINT64_MAX;
        pawl_machine.forced = pawl_machine.course.steps + 1 + stops / 2;
        pawl_search_take(pawl_offered(&offer, index), index && !offer.is_free);
    }
    pawl_spin.work_limit = work_limit;
    /* Where a loop is cut short may vary with what the search has left on the stack. */
    const bool is_cut =
        pawl_machine.stop == PAWL_STOP_SPIN || pawl_machine.stop == PAWL_STOP_OVERWORK;
    return is_cut ? 0 : pawl_digest(digest, pawl_machine_memory_digest());
}

static void require_same_control(uint64_t before)
{
    const uint64_t after = run_control();
    if (before && after && before != after) {
        pawl_host_refuse(
            "the firmware is not deterministic: one schedule, run twice, took two courses");
    }
}

static _Noreturn void search(void)
{
    pawl_job *job = pawl_job_in_hand;
    pawl_search_start();
    const uint64_t control = run_control();
    require_same_control(control);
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

    pawl_access_observer = NULL;
    require_same_control(control);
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
