/* Runs one given schedule. */
#include "atomicity.h"
#include "link.h"
#include "loops.h"
#include "search.h"
#include "story.h"

/* A story needs only the steps that lie this near a move or the end. */
enum { STEPS_TOLD = 5000 };

/* Of a failure's rehearsal, once that is over. */
static uint64_t last_step_told;

/* Makes the move that is due at this stop, or else the plainest, if the stop offers it. */
static bool take_if_offered(pawl_move move)
{
    if (move.kind == PAWL_MOVE_WAIT) {
        const bool fits = (move.argument ? pawl_machine.stop == PAWL_STOP_SPIN
                                         : pawl_machine.stop <= PAWL_STOP_LINES) &&
                          pawl_moves_can_end_loop();
        if (fits) {
            pawl_search_take(move, false);
        }
        return fits;
    }
    pawl_offer offer;
    pawl_moves_offer_all(&offer);
    for (uint32_t i = offer.is_choice ? move.argument : 0; i < offer.count; i++) {
        const pawl_move offered = pawl_offered(&offer, i);
        if (offered.kind == move.kind && offered.argument == move.argument) {
            pawl_search_take(move, i && !offer.is_free);
            return true;
        }
        if (offer.is_choice) {
            break;
        }
    }
    return false;
}

static void stop_next_at(const pawl_move *move, uint64_t last_step)
{
    const bool is_move = move && move->step <= last_step;
    pawl_machine.forced = pawl_machine.quiet_until = is_move ? move->step : last_step;
    pawl_machine.forced_wait = is_move && move->kind == PAWL_MOVE_WAIT ? move->argument : 0;
    pawl_machine.listens = false;
    const uint64_t next = move ? move->step : last_step_told;
    if (last_step_told && next > STEPS_TOLD && next != pawl_access_unheard.end + STEPS_TOLD) {
        pawl_access_unheard =
            (pawl_job_range){pawl_machine.course.steps + STEPS_TOLD, next - STEPS_TOLD};
    }
}

bool pawl_replay_moves(const pawl_move *moves, size_t count, uint64_t last_step)
{
    const pawl_move *const end = moves + count;
    while (pawl_machine.stop != PAWL_STOP_END) {
        const uint64_t step = pawl_machine.course.steps;
        const bool is_step = pawl_machine.stop <= PAWL_STOP_CHOICE;
        if (moves != end && moves->step < step) {
            return false;
        }
        if (is_step && step >= last_step) {
            break;
        }
        const bool is_due =
            moves != end && moves->step == step &&
            (is_step || (pawl_machine.stop == PAWL_STOP_SPIN && moves->kind == PAWL_MOVE_WAIT &&
                         moves->argument == pawl_loops_context()));
        const pawl_move move = is_due ? *moves++ : (pawl_move){.step = step};
        stop_next_at(moves != end ? moves : NULL, last_step);
        if (!is_due && !is_step) {
            pawl_machine_run(PAWL_MOVE_NONE, 0);
        } else if (!take_if_offered(move)) {
            return false;
        }
    }
    return moves == end;
}

static _Noreturn void refuse_misfit(void)
{
    pawl_job_in_hand->news.misfit = true;
    pawl_link_conclude(PAWL_VERDICT_PASSED, "");
}

static void end_at_triple(const pawl_job_access triple[3])
{
    pawl_job_finding *finding = &pawl_job_in_hand->findings[0];
    if (pawl_link_is_through && pawl_machine.course.steps == finding->triple_step &&
        pawl_atomicity_name(triple) == finding->triple_name) {
        for (size_t i = 0; i < 3; i++) {
            finding->triple[i] = triple[i];
        }
        pawl_link_conclude(PAWL_VERDICT_PASSED, "");
    }
}

static void observe(pawl_access piece, bool is_write)
{
    pawl_story_access(piece, is_write);
    pawl_atomicity_access(piece, is_write);
}

/* A debugger stops here, to set its breakpoints after the rehearsal. */
__attribute__((noinline)) void pawl_replay_begins(void)
{
    __asm__ volatile("");
}

/* A silent rehearsal shows whether the moves fit, and learns which accesses are worth telling. */
void pawl_replay(void)
{
    pawl_job *job = pawl_job_in_hand;
    const pawl_job_finding *finding = &job->findings[0];
    const bool is_triple = finding->triple_step;
    const uint64_t last_step = is_triple ? finding->triple_step + 1 : UINT64_MAX;

    pawl_search_start();
    if (!pawl_replay_moves(job->moves, finding->move_count, last_step) ||
        (!is_triple && !pawl_machine.has_failed)) {
        refuse_misfit();
    }
    job->findings[0].interruptions = pawl_search.schedule.interruptions;
    job->news.ending =
        is_triple ? finding->triple_name : pawl_machine.verdict % PAWL_JOB_ENDINGS + 1;

    last_step_told = is_triple ? 0 : pawl_machine.course.steps;

    pawl_search_rewind();
    pawl_access_observer = observe;
    if (is_triple) {
        pawl_atomicity_start(end_at_triple);
    }
    pawl_story_begin();
    pawl_link_is_through = true;
    pawl_replay_begins();
    pawl_replay_moves(job->moves, finding->move_count, last_step);
    refuse_misfit();
}
