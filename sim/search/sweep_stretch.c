/* Lands before, behind and within one stretch, and follows what comes of each. */
#include "seen.h"
#include "sweep.h"

enum { LOOKS_PER_HALVING = 8 };

/* States that were met with another are not merged with. */
static uint64_t salt;

/* ---- Tails ---- */

typedef enum { TAIL_PASSES, TAIL_FAILS_SCENARIO } tail_outcome;

static bool was_met(void)
{
    return !search.job->order.unreduced &&
           seen_visit((seen_state){.digest = hash_add(subject_digest(), salt)});
}

/* A step's timeout is mostly far longer than it needs to be. So a scenario that has stood still for
   much longer than it ever does is taken to fail, until that matters. */
static bool is_stuck(uint64_t *stimuli, uint64_t *since_us)
{
    const uint64_t now_us = subject_time_us();
    if (*stimuli != subject.stimuli) {
        *stimuli = subject.stimuli;
        *since_us = now_us;
    }
    return now_us - *since_us > 2 * sweeper.longest_gap_us;
}

typedef struct {
    uint64_t waits;
    bool merges;
    bool may_give_up; /* On a scenario that is stuck. */
} tail;

static void cut_tail(const window *span, tail length)
{
    sweeper.tally->has_more |= span->due_us <= sweeper.end_us;
    length.waits > scaled(SHORT_TAIL) && !subject.has_steps ? schedule_close() : schedule_count();
}

/* Makes the move, and then the plainest ones. A finding is kept. */
static tail_outcome follow(const window *span, move landing, tail length)
{
    const uint64_t first_wait = subject.waits;
    uint64_t stimuli = subject.stimuli, since_us = subject_time_us();
    schedule_run_quietly();
    search.rules.point_filter = length.merges ? ALL_POINTS : NO_POINTS;
    search.rules.horizon = subject.has_steps ? JOB_UNBOUNDED : 0;
    schedule_take(landing, true);
    for (unsigned looks = 0; goes_on() && schedule_reach_step(); looks++) {
        const uint64_t waits = waits_since(first_wait);
        if (waits > length.waits) {
            cut_tail(span, length);
            return TAIL_PASSES;
        }
        if (length.merges && waits <= scaled(LONG_TAIL) && was_met()) {
            schedule_count();
            return TAIL_PASSES;
        }
        if (length.may_give_up && is_stuck(&stimuli, &since_us) && waits > LONG_TAIL) {
            schedule_count();
            return TAIL_FAILS_SCENARIO;
        }
        if (length.merges) {
            search.rules.point_filter = (UINT64_C(1) << MIN(looks / LOOKS_PER_HALVING, 32)) - 1;
        }
        move_offer offer;
        subject_offer(&offer);
        schedule_take(offered_move(&offer, 0), false);
    }
    if (subject.stop == STOP_END && span->is_loose && subject.has_failed_scenario) {
        schedule_count();
        return TAIL_FAILS_SCENARIO;
    }
    if (subject.stop == STOP_END) {
        schedule_end();
    }
    return TAIL_PASSES;
}

/* ---- Landings ---- */

typedef enum { AT_ENDS, AT_ENDS_IN_FULL, WITHIN } landing_site;

static tail tail_from(const window *span, landing_site site)
{
    const bool may_give_up = span->is_loose && !search.job->order.unreduced;
    if (site == AT_ENDS_IN_FULL) {
        return (tail){JOB_UNBOUNDED, false, may_give_up};
    }
    const bool is_cut =
        search.job->progress.lifetime.never_returns || subject_work > sweeper.window_work;
    const uint64_t most = is_cut ? MIN(scaled(LONG_TAIL), WINDOW_MAX - 1) : JOB_UNBOUNDED;
    return (tail){site == AT_ENDS ? MIN(scaled(SHORT_TAIL), most) : most, true, may_give_up};
}

/* Lands each move that is offered here. */
static tail_outcome land_here(const window *span, const move_offer *offer, landing_site site,
                              GHashTable *turns)
{
    tail_outcome worst = TAIL_PASSES;
    for (uint32_t i = 0; i < offer->count && !offer->is_choice && goes_on(); i++) {
        const move landing = offered_move(offer, i);
        if (!is_swept(span, landing)) {
            continue;
        }
        const uint64_t turn = turns ? count(turns, place_of(landing)) : 0;
        if (turn > scaled(TURNS) && !is_power_of_two(turn)) {
            sweeper.tally->has_more = true;
            continue;
        }
        const schedule_mark here = save();
        worst |= follow(span, landing, tail_from(span, site));
        return_to(here);
    }
    return worst;
}

/* Lands before the stretch that begins here, and behind it. One that has no end fails. */
static tail_outcome land_at_ends(const window *span, landing_site site)
{
    const uint64_t first_wait = subject.waits;
    const schedule_mark start = save();
    move_offer offer;
    bool is_open = reach_offer(&offer);
    tail_outcome worst = is_open ? land_here(span, &offer, site, NULL) : TAIL_FAILS_SCENARIO;
    if (is_open && (subject.stop != STOP_IDLE || span->begins_asleep) &&
        !(worst && site == AT_ENDS_IN_FULL)) {
        do {
            is_open = step_on(span, &offer) && reach_offer(&offer);
        } while (is_open && !ends_stretch(first_wait));
        worst |= is_open ? land_here(span, &offer, site, NULL) : TAIL_FAILS_SCENARIO;
    }
    return_to(start);
    return worst;
}

/* Lands at each point of it. Returns the steps at which the scenario then fails. */
static GArray *land_within(const window *span)
{
    const uint64_t first_wait = subject.waits;
    const schedule_mark start = save();
    g_autoptr(GHashTable) turns = g_hash_table_new(NULL, NULL);
    GArray *failing_steps = g_array_new(false, false, sizeof subject.step);
    move_offer offer;
    if (span->begins_asleep && reach_offer(&offer)) {
        step_on(span, &offer);
    }
    while (reach_offer(&offer) && !ends_stretch(first_wait)) {
        if (land_here(span, &offer, WITHIN, turns)) {
            g_array_append_val(failing_steps, subject.step);
        }
        if (!step_on(span, &offer)) {
            break;
        }
    }
    return_to(start);
    return failing_steps;
}

/* Its tail may have been given up on, so it is run again to its end. */
static void confirm_failure(const window *span, uint64_t step)
{
    const schedule_mark start = save();
    const move landing = {step, span->is_aimed ? MOVE_STALL : MOVE_PROCEED, 0};
    if (run_to(span, step) && follow(span, landing, (tail){.waits = JOB_UNBOUNDED})) {
        findings_add_failure();
    }
    return_to(start);
}

/* A stimulus that is far from its time may well fail a step. That shows a race only if it passes
   just before the stretch, and just behind it. */
void sweep_stretch(const window *span)
{
    salt = span->is_loose ? hash_add_two(sweeper.windows, subject.waits, span->is_aimed) : 0;
    const bool fails_at_ends = land_at_ends(span, AT_ENDS);
    g_autoptr(GArray) failing_steps = land_within(span);
    if (failing_steps->len && !fails_at_ends && !land_at_ends(span, AT_ENDS_IN_FULL)) {
        for (unsigned i = 0; i < failing_steps->len && goes_on(); i++) {
            confirm_failure(span, g_array_index(failing_steps, uint64_t, i));
        }
    }
}
