/* Runs one given schedule. */
#include "schedule.h"
#include "search/search.h"

static bool has_edge(unsigned part)
{
    subject_edge next;
    for (unsigned i = 0; subject_find_edge(i, &next); i++) {
        if (next.part == part) {
            return true;
        }
    }
    return false;
}

/* The moves that no stop offers, as they are the search's own. */
static bool fits_unoffered(move due)
{
    subject_stimulus next;
    switch (due.kind) {
    case MOVE_CLOSE:
        return true;
    case MOVE_LOOSEN:
        return subject_can_loosen(&next);
    case MOVE_CHOOSE:
        return subject.stop == STOP_IDLE && subject_has_moments();
    case MOVE_STALL:
        return subject.stop == STOP_IDLE && has_edge(due.argument % (1U << JOB_PART_BITS));
    case MOVE_DRIFT:
    case MOVE_RENEW:
        return subject.stop == STOP_IDLE;
    case MOVE_WAIT:
        return subject.stop == STOP_CHOICE ||
               (subject.stop == STOP_POINT && subject_can_end_loop());
    default:
        return false;
    }
}

/* Makes the move that is due at this stop, or else the plainest, if the stop offers it. */
static bool take_if_offered(move due)
{
    if (fits_unoffered(due)) {
        schedule_take(due, due.kind == MOVE_CHOOSE);
        return true;
    }
    move_offer offer;
    subject_offer_all(&offer);
    for (uint32_t i = offer.is_choice ? due.argument : 0; i < offer.count; i++) {
        const move offered = offered_move(&offer, i);
        if (offered.kind == due.kind && offered.argument == due.argument) {
            search.job->progress.interrupts |= i && !offer.is_free;
            schedule_take(due, i && !offer.is_free);
            return true;
        }
        if (offer.is_choice) {
            break;
        }
    }
    return false;
}

bool replay_moves(const move *moves, size_t count, uint64_t last_step)
{
    const move *const end = moves + count;
    schedule_run_quietly();
    search.rules.horizon = JOB_UNBOUNDED;
    while (subject.stop != STOP_END) {
        const bool is_step = stop_is_step(subject.stop);
        if ((moves != end && moves->step < subject.step) || subject.stop == STOP_TOO_LONG) {
            return false;
        }
        if (is_step && subject.step >= last_step) {
            break;
        }
        if (is_step && moves != end && moves->step == subject.step && moves->kind == MOVE_LOOSEN) {
            if (!take_if_offered(*moves++)) {
                return false;
            }
            continue; /* It takes no step, so another move may be due at this one. */
        }
        const bool is_due = moves != end && moves->step == subject.step && is_step;
        const move due = is_due ? *moves++ : (move){.step = subject.step};
        search.rules.forced = moves != end && moves->step <= last_step ? moves->step : last_step;
        if (!is_step) {
            subject_run(MOVE_NONE, 0);
        } else if (!take_if_offered(due)) {
            return false;
        }
    }
    return moves == end;
}

static _Noreturn void refuse_misfit(void)
{
    search.job->progress.misfit = true;
    subject_conclude();
}

static void end_at_triple(const job_access triple[3])
{
    job_finding *finding = &search.job->findings[0];
    if (subject.step == finding->triple_step &&
        findings_name_triple(triple) == finding->triple_name) {
        for (size_t i = 0; i < 3; i++) {
            finding->triple[i] = triple[i];
        }
        subject_conclude();
    }
}

/* A silent rehearsal shows whether the moves fit, and learns which accesses are worth telling. */
void search_replay(search_job *work)
{
    job_finding *finding = &work->findings[0];
    const bool is_triple = finding->triple_step;
    const uint64_t last_step = is_triple ? finding->triple_step + 1 : UINT64_MAX;

    schedule_start(work);
    schedule_set_conditions(finding->conditions);
    if (!replay_moves(work->moves, finding->move_count, last_step) ||
        (!is_triple && !subject.has_failed)) {
        refuse_misfit();
    }
    finding->interruptions = search.schedule.interruptions;
    work->progress.ending = is_triple ? finding->triple_name : subject.ending % JOB_ENDINGS + 1;
    const uint64_t steps = subject.step;

    work->progress.grounds = (job_grounds){0};
    schedule_rewind();
    if (is_triple) {
        subject_watch_atomicity(end_at_triple);
    }
    subject_show(work->moves, finding->move_count, steps);
    replay_moves(work->moves, finding->move_count, last_step);
    refuse_misfit();
}
