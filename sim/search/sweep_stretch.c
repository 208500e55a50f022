/* Lands before, behind and within one stretch, and follows what comes of each. */
#include "seen.h"
#include "sweep.h"

enum { LOOKS_PER_HALVING = 8 };

/* States that were met with another are not merged with. */
static uint64_t salt;

/* ---- Tails ---- */

typedef enum { TAIL_PASSES, TAIL_IS_SUSPECT } tail_outcome;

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
        if (length.may_give_up && !subject.has_kept_range && is_stuck(&stimuli, &since_us) &&
            waits > LONG_TAIL) {
            schedule_count();
            return TAIL_IS_SUSPECT;
        }
        if (length.merges) {
            search.rules.point_filter = (UINT64_C(1) << MIN(looks / LOOKS_PER_HALVING, 32)) - 1;
        }
        move_offer offer;
        subject_offer(&offer);
        schedule_take(offered_move(&offer, 0), false);
    }
    if (is_excused(span)) {
        schedule_count();
        return TAIL_IS_SUSPECT;
    }
    if (subject.stop == STOP_END) {
        schedule_end();
    }
    return TAIL_PASSES;
}

/* ---- Landings ---- */

typedef enum { AT_ENDS, AT_ENDS_IN_FULL, WITHIN } landing_site;

static bool runs_for_ever(const window *span)
{
    return span->is_endless || search.job->progress.lifetime.never_returns;
}

static uint64_t longest_tail(const window *span)
{
    return runs_for_ever(span) ? 2 * MIN(scaled(LONG_TAIL), WINDOW_MAX - 1) : JOB_UNBOUNDED;
}

static tail tail_from(const window *span, landing_site site)
{
    const bool may_give_up = span->is_loose && !search.job->order.unreduced;
    if (site == AT_ENDS_IN_FULL) {
        return (tail){longest_tail(span), false, may_give_up};
    }
    const bool is_cut = runs_for_ever(span) || subject_work > sweeper.window_work;
    const uint64_t most =
        is_cut ? MIN(MAX(scaled(LONG_TAIL), span->least_tail), WINDOW_MAX - 1) : JOB_UNBOUNDED;
    return (tail){site == AT_ENDS ? MIN(scaled(SHORT_TAIL), most) : most, true, may_give_up};
}

static tail_outcome land(const window *span, move landing, landing_site site)
{
    const schedule_mark here = save();
    const tail_outcome outcome = follow(span, landing, tail_from(span, site));
    return_to(here);
    return outcome;
}

void sweep_follow(const window *span, move landing)
{
    salt = hash_add(sweeper.windows, span->is_loose);
    land(span, landing, WITHIN);
}

/* Lands each move that is offered here. Within a stretch it counts the turns at each place, and
   lists the landings that are suspect. */
static tail_outcome land_here(const window *span, const move_offer *offer, landing_site site,
                              GHashTable *turns, GArray *suspects)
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
        const tail_outcome outcome = land(span, landing, site);
        if (outcome && suspects) {
            g_array_append_val(suspects, landing);
        }
        worst |= outcome;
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
    tail_outcome worst = is_open ? land_here(span, &offer, site, NULL, NULL) : TAIL_IS_SUSPECT;
    if (is_open && (subject.stop != STOP_IDLE || span->begins_asleep) &&
        !(worst && site == AT_ENDS_IN_FULL)) {
        do {
            is_open = step_on(span, &offer) && reach_offer(&offer);
        } while (is_open && !ends_stretch(first_wait));
        worst |= is_open ? land_here(span, &offer, site, NULL, NULL) : TAIL_IS_SUSPECT;
    }
    return_to(start);
    return worst;
}

/* Lands at each point of it. Returns the landings that are suspect. */
static GArray *land_within(const window *span)
{
    const uint64_t first_wait = subject.waits;
    const schedule_mark start = save();
    g_autoptr(GHashTable) turns = g_hash_table_new(NULL, NULL);
    GArray *suspects = g_array_new(false, false, sizeof(move));
    move_offer offer;
    if (span->begins_asleep && reach_offer(&offer)) {
        step_on(span, &offer);
    }
    while (reach_offer(&offer) && !ends_stretch(first_wait)) {
        land_here(span, &offer, WITHIN, turns, suspects);
        if (!step_on(span, &offer)) {
            break;
        }
    }
    return_to(start);
    return suspects;
}

/* Its tail may have been given up on, so it is run again to its end. */
static void confirm_failure(const window *span, move landing)
{
    const schedule_mark start = save();
    if (run_to(span, landing.step) && follow(span, landing, (tail){.waits = longest_tail(span)})) {
        findings_add_failure();
    }
    return_to(start);
}

/* A stimulus that is far from its time may well fail a step, and edges of another phase anything.
   That shows a race only if it passes just before the stretch, and just behind it. */
void sweep_stretch(const window *span)
{
    salt = span->is_loose || counts_only_races(span)
               ? hash_add_two(sweeper.windows, subject.waits, span->is_aimed)
               : 0;
    const bool fails_at_ends = land_at_ends(span, AT_ENDS);
    g_autoptr(GArray) suspects = land_within(span);
    if (suspects->len && !fails_at_ends && !land_at_ends(span, AT_ENDS_IN_FULL)) {
        for (unsigned i = 0; i < suspects->len && goes_on(); i++) {
            confirm_failure(span, g_array_index(suspects, move, i));
        }
    }
}
