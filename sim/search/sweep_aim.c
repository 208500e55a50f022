#include "sweep_aim.h"

#include "sweep_sequel.h"

/* Returns false if the window ends first, or no wait holds that time. */
static bool wait_until(const window *span, uint64_t time_us, move_offer *offer)
{
    schedule_run_quietly();
    search.rules.moment_parts = MOMENT_PARTS_MAX;
    bool is_open = reach_offer(offer);
    while (is_open && subject_time_us() < time_us &&
           (!subject_has_moments() || subject_wait_left_us() <= time_us - subject_time_us())) {
        is_open = step_on(span, offer) && reach_offer(offer);
    }
    search.rules.moment_parts = 0;
    return is_open && subject_time_us() < time_us && subject_wait_left_us() != JOB_UNBOUNDED;
}

/* A wait has only so many moments, and the nearest must be on the right side. */
static move moment_at(uint64_t time_us, bool is_early)
{
    const __uint128_t parts = (__uint128_t)(time_us - subject_time_us()) * MOMENT_PARTS_MAX;
    const uint64_t whole_us = subject_wait_left_us();
    const uint32_t place =
        (uint32_t)((parts - 1 + (is_early ? MOMENT_PARTS_MAX : 0)) / whole_us) + !is_early;
    return (move){subject.step, MOVE_CHOOSE, CLAMP(place, 1, MOMENT_PARTS_MAX - 1)};
}

void aim_sweep_at(const window *aimed, const stretch *aim, uint64_t time_us)
{
    for (move_offer offer; reach_offer(&offer) && subject_time_us() < time_us;) {
        search.rules.listens = subject.stop == STOP_IDLE || subject_time_us() >= aim->time_us;
        schedule_take(offered_move(&offer, 0), false);
    }
    stop_where_moves_are();
    if (subject.stop == STOP_POINT && goes_on()) {
        sweep_stretch(aimed);
    }
}

/* Each firing that could come at that time does, and what runs so much later is swept. That is
   in the stretch that is aimed at. */
static void land_aimed(const window *span, const stretch *aim, uint64_t time_us,
                       uint64_t duration_us, bool is_early)
{
    const schedule_mark start = save();
    move_offer firings;
    schedule_take(moment_at(time_us, is_early), true);
    const uint64_t from_us = (is_early ? subject_time_us() : time_us - 1) + duration_us;
    const window aimed = {.is_loose = span->is_loose,
                          .due_us = span->due_us,
                          .least_tail = span->least_tail,
                          .is_aimed = true,
                          .is_bounce = span->is_bounce};
    for (uint32_t i = 0; reach_offer(&firings) && i < firings.count; i++) {
        const schedule_mark here = save();
        search.rules.listens = !duration_us;
        schedule_take(offered_move(&firings, i), false);
        aim_sweep_at(&aimed, aim, from_us);
        return_to(here);
    }
    return_to(start);
}

/* Whether it has urgent code that is not among `met`. If `adds`, it then is. */
static bool has_new_urgent_code(const survey *map, unsigned index, GHashTable *met, bool adds)
{
    const stretch *each = &g_array_index(map->stretches, stretch, index);
    const unsigned end =
        index + 1 < map->stretches->len ? each[1].first_urgent_site : map->urgent_sites->len;
    bool is_new = false;
    for (unsigned i = each->first_urgent_site; i < end; i++) {
        void *const site = GSIZE_TO_POINTER(g_array_index(map->urgent_sites, uint64_t, i));
        is_new |= adds ? g_hash_table_add(met, site) : !g_hash_table_contains(met, site);
    }
    return is_new;
}

/* So that the timer runs out a microsecond after each instant of the picked stretches. */
static void aim_into(const window *span, const survey *map, uint64_t duration_us)
{
    const schedule_mark start = save();
    move_offer offer;
    for (unsigned i = 0; i < map->instants->len && goes_on(); i++) {
        const instant *each = &g_array_index(map->instants, instant, i);
        const uint64_t time_us = each->time_us - duration_us + 1;
        const stretch *aim = &g_array_index(map->stretches, stretch, each->stretch);
        if (aim->is_picked && each->time_us >= duration_us && wait_until(span, time_us, &offer)) {
            land_aimed(span, aim, time_us, duration_us, false);
        }
    }
    return_to(start);
}

/* Or as much before a stretch that runs urgent code. The firmware may not yet heed a stimulus that
   is early, so it comes early only for code that it has not met by being late. */
static void aim_ahead(const window *span, const survey *map, uint64_t duration_us)
{
    g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
    for (int is_late = true; is_late >= 0; is_late--) {
        const schedule_mark start = save();
        move_offer offer;
        for (unsigned i = 0; i < map->stretches->len && goes_on(); i++) {
            const stretch *each = &g_array_index(map->stretches, stretch, i);
            const uint64_t time_us = each->time_us - duration_us - 1;
            if (!span->is_loose && is_power_of_two(i)) {
                g_hash_table_remove_all(met); /* A firing has no time at which it is heeded. */
            }
            if (each->time_us > duration_us && (time_us >= span->due_us) == is_late &&
                has_new_urgent_code(map, i, met, false) && wait_until(span, time_us, &offer)) {
                has_new_urgent_code(map, i, met, true);
                land_aimed(span, each, time_us, duration_us, true);
            }
        }
        return_to(start);
    }
}

/* So that what comes so much later is just ahead of each picked stretch. Nothing is interrupted:
   only the order is new. */
static void aim_before(const window *span, const survey *map, uint64_t lead_us, uint64_t last_us)
{
    const schedule_mark start = save();
    move_offer offer;
    for (unsigned i = 0; i < map->stretches->len && goes_on(); i++) {
        const stretch *each = &g_array_index(map->stretches, stretch, i);
        const uint64_t time_us = each->time_us - lead_us - 1;
        if (each->is_picked && each->time_us > lead_us && time_us < last_us &&
            wait_until(span, time_us, &offer)) {
            sweep_follow(span, moment_at(time_us, true));
        }
    }
    return_to(start);
}

/* Only a tick, or an alarm that sets off other code, can race with what it interrupts. */
static bool may_race(const window *span)
{
    const job_progress *seen = &search.job->progress;
    return search.job->order.interruptions > 1 &&
           (subject.has_steps ? span->is_loose && seen->hardware_preempts
                              : seen->hardware_preempts || seen->has_tick);
}

static void aim_lead(const window *span, const survey *map, uint64_t lead_us, bool is_arrival)
{
    if (is_arrival || (span->is_loose && !may_race(span))) {
        aim_before(span, map, lead_us, JOB_UNBOUNDED);
    }
    if (may_race(span)) {
        aim_into(span, map, lead_us);
        aim_ahead(span, map, lead_us);
    }
}

void aim_timers(const window *span, const survey *map, sequel later)
{
    const job_progress *seen = &search.job->progress;
    const uint64_t cause = span->is_loose ? subject.stimuli + 1 : 0;
    const bool may_aim = may_race(span);
    g_autoptr(GHashTable) aimed = g_hash_table_new(NULL, NULL);
    for (const job_timer *each = seen->timers; each < seen->timers + seen->timer_count; each++) {
        if (each->stimulus == cause) {
            g_hash_table_add(aimed, GSIZE_TO_POINTER(each->duration_us));
            aim_lead(span, map, each->duration_us, each->is_arrival);
        }
    }
    for (unsigned i = 0; later.leads_us && i < later.leads_us->len; i++) {
        const uint64_t lead_us = g_array_index(later.leads_us, uint64_t, i);
        if (i >= later.own_count && subject_work > sweeper.window_work) {
            sweeper.tally->has_more = true;
        } else if (g_hash_table_add(aimed, GSIZE_TO_POINTER(lead_us))) {
            aim_lead(span, map, lead_us, false);
        }
    }
    /* Of a bounce only the last edge each way does what no later one undoes. */
    for (size_t i = 0; i < G_N_ELEMENTS(span->last_edges_us); i++) {
        if (span->last_edges_us[i] && search.job->order.interruptions > 1) {
            aim_into(span, map, span->last_edges_us[i]);
        }
    }
    if (may_aim && span->is_bounce && !sweeper.level && !search.job->order.unreduced) {
        sweeper.tally->has_more = true;
    } else if (may_aim) {
        aim_ahead(span, map, 0);
    }
}

void aim_delays(const window *span, const survey *map)
{
    const uint64_t cause = MIN(subject.stimuli + 1, JOB_ERASING_STIMULI_MAX - 1);
    const job_erases *erases = &search.job->progress.erases;
    for (unsigned i = 0; i < erases->lead_counts[cause] && !span->is_bounce; i++) {
        aim_before(span, map, erases->leads_us[cause][i], JOB_UNBOUNDED);
    }
}

/* All that follows a range moves with its end. So the firmware behaves anew wherever any of that
   passes a stretch, as when a timeout comes between two pieces of a line. */
void aim_range(const window *span, const survey *map)
{
    g_autoptr(GArray) leads_us = sequel_of_range(map);
    const window on_time = {.due_us = span->due_us};
    for (unsigned i = 0; i < leads_us->len; i++) {
        if (subject_work > sweeper.window_work) {
            sweeper.tally->has_more = true;
            return;
        }
        aim_before(&on_time, map, g_array_index(leads_us, uint64_t, i), span->due_us);
    }
}
