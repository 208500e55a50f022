#include "sweep_sequel.h"

enum { SEQUEL_MAX = 8, SEQUEL_WAITS = 256, WORK_TO_SPARE = 1 << 20 };

static GHashTable *times_of(const survey *map)
{
    GHashTable *times = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < map->stretches->len; i++) {
        g_hash_table_add(times,
                         GSIZE_TO_POINTER(g_array_index(map->stretches, stretch, i).time_us));
    }
    return times;
}

/* ---- Of a stimulus ---- */

static bool pass_stimulus(void)
{
    const uint64_t before = subject.stimuli;
    for (move_offer offer; subject.stimuli == before && reach_offer(&offer);) {
        search.rules.point_filter = subject.stop == STOP_IDLE ? ALL_POINTS : NO_POINTS;
        schedule_take(offered_move(&offer, 0), false);
    }
    return subject.stimuli != before;
}

/* What the next one sets off is for its own window. */
static void hold_back_next_stimulus(void)
{
    subject_stimulus next;
    if (subject_can_loosen(&next) && !next.is_bounce) {
        schedule_take((move){subject.step, MOVE_LOOSEN, 0}, false);
    }
}

static void add_lead(GArray *leads_us, uint64_t lead_us)
{
    if (!leads_us->len || g_array_index(leads_us, uint64_t, leads_us->len - 1) != lead_us) {
        g_array_append_val(leads_us, lead_us);
    }
}

/* The scenario's end moves with the stimulus, so what comes later never runs. */
sequel sequel_of_stimulus(const window *span, const survey *map)
{
    g_autoptr(GHashTable) times = times_of(map);
    g_autoptr(GHashTable) sites = g_hash_table_new(NULL, NULL);
    GArray *leads_us = g_array_new(false, false, sizeof(uint64_t));
    g_autoptr(GArray) shared_us = g_array_new(false, false, sizeof(uint64_t));
    const schedule_mark start = save();
    const uint64_t last_work = subject_work + 2 * map->work + WORK_TO_SPARE;
    schedule_run_quietly();
    bool is_open = pass_stimulus();
    search.rules.point_filter = ALL_POINTS;
    const uint64_t first_wait = subject.waits;
    uint64_t woken_us = span->due_us;
    for (move_offer offer; is_open && waits_since(first_wait) <= span->waits &&
                           woken_us <= sweeper.end_us && subject_work < last_work &&
                           schedule_reach_step();) {
        void *const site = GSIZE_TO_POINTER(subject_site());
        const uint64_t lead_us = woken_us - span->due_us;
        const bool is_extra = !lead_us || !g_hash_table_contains(times, GSIZE_TO_POINTER(woken_us));
        if (subject.stop == STOP_POINT && is_extra && g_hash_table_add(sites, site) &&
            woken_us > span->due_us) {
            add_lead(g_hash_table_contains(map->sites, site) ? shared_us : leads_us, lead_us);
        }
        const bool sleeps = subject.stop == STOP_IDLE;
        hold_back_next_stimulus();
        is_open = reach_offer(&offer) && step_on(span, &offer);
        woken_us = sleeps ? subject_time_us() : woken_us;
    }
    return_to(start);
    const unsigned own_count = leads_us->len;
    g_array_append_vals(leads_us, shared_us->data, shared_us->len);
    sweeper.tally->has_more |= leads_us->len > scaled(SEQUEL_MAX);
    return (sequel){g_array_set_size(leads_us, MIN(leads_us->len, scaled(SEQUEL_MAX))), own_count};
}

/* ---- Of a range of delays ---- */

static bool end_range(void)
{
    for (move_offer offer; reach_offer(&offer); schedule_take(offered_move(&offer, 0), false)) {
        for (uint32_t i = 0; i < offer.count && subject.stop == STOP_IDLE; i++) {
            if (offered_move(&offer, i).kind == MOVE_PROCEED) {
                schedule_take(offered_move(&offer, i), true);
                return true;
            }
        }
    }
    return false;
}

GArray *sequel_of_range(const survey *map)
{
    g_autoptr(GHashTable) known = times_of(map);
    GArray *leads_us = g_array_new(false, false, sizeof(uint64_t));
    const schedule_mark start = save();
    schedule_run_quietly();
    const bool has_ended = end_range();
    const uint64_t end_us = subject_time_us(), first_wait = subject.waits;
    for (move_offer offer; has_ended && leads_us->len < SEQUEL_MAX &&
                           waits_since(first_wait) < SEQUEL_WAITS && reach_offer(&offer);) {
        const subject_position before = subject;
        schedule_take(offered_move(&offer, 0), false);
        const uint64_t lead_us = subject_time_us() - end_us;
        const bool is_news = subject.step > before.step + 2 || subject.stimuli != before.stimuli;
        if (is_news && lead_us && g_hash_table_add(known, GSIZE_TO_POINTER(subject_time_us()))) {
            g_array_append_val(leads_us, lead_us);
        }
    }
    return_to(start);
    return leads_us;
}
