/* Surveys one window, picks its stretches, and aims timers at them. */
#include "sweep.h"

enum { FIRST_LEVEL_WORK = 600000000, SHARE_OF_BRIEF = 4 };

/* Behind the end of a scenario, firmware that computes much is followed for fewer waits. */
enum { WORK_PER_WAIT_BEYOND = 10000, SHARE_OF_BEYOND = 16 };

typedef struct {
    uint64_t first_step;
    uint64_t sleep_step; /* Of the sleep before it; or 0. */
    uint64_t time_us;
    unsigned first_urgent_site;
    unsigned first_place; /* In the survey's. */
    bool is_picked;
    bool is_late;   /* It begins behind `due_us`. */
    bool is_beyond; /* The scenario would be over by then. */
} stretch;

/* ---- Picking ---- */

typedef struct {
    GArray *stretches;
    GArray *places;       /* Of each stretch in turn, each once. */
    GArray *urgent_sites; /* Likewise, of code that can preempt other code. */
} survey;

static void note_once(const survey *map, GHashTable *last_met, GArray *list, uint64_t place)
{
    void *const key = GSIZE_TO_POINTER(place);
    void *const here = GUINT_TO_POINTER(map->stretches->len);
    if (g_hash_table_lookup(last_met, key) != here) {
        g_hash_table_insert(last_met, key, here);
        g_array_append_val(list, place);
    }
}

static void note_places(survey *map, GHashTable *last_met, const window *span,
                        const move_offer *offer)
{
    for (uint32_t i = 0; i < offer->count && !offer->is_choice; i++) {
        if (is_swept(span, offered_move(offer, i))) {
            note_once(map, last_met, map->places, place_of(offered_move(offer, i)));
        }
    }
    if (subject_is_urgent()) {
        note_once(map, last_met, map->urgent_sites, subject_site());
    }
}

/* Firmware may fail for want of a stimulus that is later than the whole scenario. That says nothing
   of it, and nor does the stretch in which it does. */
static void judge_end_of_window(survey *map, const window *span)
{
    if (subject.stop != STOP_END || !subject.has_failed) {
        return;
    }
    if (span->is_loose && (subject.has_failed_scenario || subject_time_us() > sweeper.end_us)) {
        const stretch *last = &g_array_index(map->stretches, stretch, map->stretches->len - 1);
        g_array_set_size(map->places, last->first_place);
    } else {
        schedule_end();
    }
}

static void take_survey(survey *map, const window *span)
{
    const schedule_mark start = save();
    g_autoptr(GHashTable) last_met = g_hash_table_new(NULL, NULL);
    uint64_t first_wait = 0, due_wait = subject.waits, end_work = subject_work;
    const uint64_t work_beyond =
        MIN(span->waits_beyond * WORK_PER_WAIT_BEYOND,
            (search.work_bound - MIN(search.work_bound, subject_work)) / SHARE_OF_BEYOND);
    uint64_t sleep_step = 0;
    bool is_between = true;
    for (move_offer offer; reach_offer(&offer);) {
        if (is_between) {
            const uint64_t now_us = subject_time_us();
            due_wait = now_us < span->due_us ? subject.waits : due_wait;
            end_work = now_us > sweeper.end_us ? end_work : subject_work;
            if (waits_since(due_wait) >
                    (now_us > sweeper.end_us ? span->waits_beyond : span->waits) ||
                subject_work - end_work > work_beyond) {
                sweeper.tally->has_more |= now_us <= sweeper.end_us && span->waits < WINDOW_MAX;
                break;
            }
            const stretch next = {.first_step = subject.step,
                                  .sleep_step = sleep_step,
                                  .time_us = now_us,
                                  .first_urgent_site = map->urgent_sites->len,
                                  .first_place = map->places->len,
                                  .is_late = now_us >= span->due_us,
                                  .is_beyond = now_us > sweeper.end_us};
            g_array_append_val(map->stretches, next);
            first_wait = subject.waits;
        }
        note_places(map, last_met, span, &offer);
        is_between = ends_stretch(first_wait);
        sleep_step = subject.stop == STOP_IDLE ? subject.step : 0;
        if (!step_on(span, &offer)) {
            break;
        }
    }
    judge_end_of_window(map, span);
    if (!span->is_loose && !span->is_further && !sweeper.tally->reach_us) {
        sweeper.tally->reach_us = subject_time_us();
    }
    return_to(start);
}

static void pick(const survey *map, unsigned index, GHashTable *sightings)
{
    stretch *each = &g_array_index(map->stretches, stretch, index);
    const unsigned end = index + 1 < map->stretches->len ? each[1].first_place : map->places->len;
    const uint64_t wanted = each->is_beyond ? SIGHTINGS : scaled(SIGHTINGS);
    for (unsigned i = each->first_place; i < end; i++) {
        const uint64_t sighting = count(sightings, g_array_index(map->places, uint64_t, i));
        each->is_picked |= sighting <= wanted || (!subject.has_steps && is_power_of_two(sighting));
    }
    if (each->first_place < end && !each->is_beyond) {
        __atomic_add_fetch(&sweeper.tally->stretches, 1, __ATOMIC_RELAXED);
        __atomic_add_fetch(&sweeper.tally->tried, each->is_picked, __ATOMIC_RELAXED);
        sweeper.tally->has_more |= !each->is_picked;
    }
}

static void pick_nearest(const survey *map)
{
    g_autoptr(GHashTable) earlier = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) later = g_hash_table_new(NULL, NULL);
    const stretch *all = (const stretch *)map->stretches->data;
    for (unsigned i = map->stretches->len; i--;) {
        if (!all[i].is_late) {
            pick(map, i, earlier);
        }
    }
    for (unsigned i = 0; i < map->stretches->len; i++) {
        if (all[i].is_late) {
            pick(map, i, later);
        }
    }
}

/* ---- Aiming ---- */

/* Returns false if the window ends first, or no wait holds that time. */
static bool wait_until(const window *span, uint64_t time_us, move_offer *offer)
{
    schedule_run_quietly();
    search.rules.moment_parts = MOMENT_PARTS_MAX;
    bool is_open = reach_offer(offer);
    while (is_open && subject_time_us() < time_us &&
           (subject.stop != STOP_MOMENT || subject_wait_left_us() <= time_us - subject_time_us())) {
        is_open = step_on(span, offer) && reach_offer(offer);
    }
    search.rules.moment_parts = 0;
    return is_open && subject_time_us() < time_us && subject_wait_left_us() != JOB_UNBOUNDED;
}

/* At STOP_MOMENT. Each firing that could come at that time does, and what runs so much later is
   swept. A wait has only so many moments, and the nearest must be on the right side. */
static void land_aimed(const window *span, uint64_t time_us, uint64_t duration_us, bool is_early)
{
    const __uint128_t parts = (__uint128_t)(time_us - subject_time_us()) * MOMENT_PARTS_MAX;
    const uint64_t whole_us = subject_wait_left_us();
    const uint32_t place =
        (uint32_t)((parts - 1 + (is_early ? MOMENT_PARTS_MAX : 0)) / whole_us) + !is_early;
    const schedule_mark start = save();
    move_offer firings, offer;
    schedule_take((move){subject.step, MOVE_CHOOSE, CLAMP(place, 1, MOMENT_PARTS_MAX - 1)}, true);
    const uint64_t from_us = (is_early ? subject_time_us() : time_us - 1) + duration_us;
    const window aimed = {.is_loose = span->is_loose, .due_us = span->due_us, .is_aimed = true};
    for (uint32_t i = 0; reach_offer(&firings) && i < firings.count; i++) {
        const schedule_mark here = save();
        search.rules.listens = !duration_us;
        schedule_take(offered_move(&firings, i), false);
        while (reach_offer(&offer) && subject_time_us() < from_us) {
            search.rules.listens = subject.stop == STOP_IDLE;
            schedule_take(offered_move(&offer, 0), false);
        }
        stop_where_moves_are();
        if (subject.stop == STOP_POINT && goes_on()) {
            sweep_stretch(&aimed);
        }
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

/* So that the timer runs out a microsecond after each picked stretch begins. */
static void aim_into(const window *span, const survey *map, uint64_t duration_us)
{
    const schedule_mark start = save();
    move_offer offer;
    for (unsigned i = 0; i < map->stretches->len && goes_on(); i++) {
        const stretch *each = &g_array_index(map->stretches, stretch, i);
        const uint64_t time_us = each->time_us - duration_us + 1;
        if (each->is_picked && each->time_us >= duration_us && wait_until(span, time_us, &offer)) {
            land_aimed(span, time_us, duration_us, false);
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
                land_aimed(span, time_us, duration_us, true);
            }
        }
        return_to(start);
    }
}

/* Only an alarm that sets off other code can race with what it interrupts. */
static void aim_timers(const window *span, const survey *map)
{
    const job_progress *seen = &search.job->progress;
    const uint64_t cause = span->is_loose ? subject.stimuli + 1 : 0;
    const bool may_aim = seen->hardware_preempts && search.job->order.interruptions > 1 &&
                         (span->is_loose || !subject.has_steps);
    for (uint32_t i = 0; may_aim && i < seen->timer_count; i++) {
        if (seen->timers[i].stimulus == cause) {
            aim_into(span, map, seen->timers[i].duration_us);
            aim_ahead(span, map, seen->timers[i].duration_us);
        }
    }
    if (may_aim && span->is_bounce && !sweeper.level && !search.job->order.unreduced) {
        sweeper.tally->has_more = true;
    } else if (may_aim) {
        aim_ahead(span, map, 0);
    }
}

/* ---- The whole window ---- */

void sweep_window(window span)
{
    const schedule_mark start = save();
    stop_where_moves_are();
    /* The first level must end in good time, however many tails differ for no reason. */
    sweeper.window_work =
        sweeper.level || search.job->order.unreduced
            ? UINT64_MAX
            : subject_work + FIRST_LEVEL_WORK / (sweeper.stimuli + 1) /
                                 (search.job->order.is_brief ? SHARE_OF_BRIEF : 1);
    if (span.is_loose) {
        __atomic_add_fetch(&sweeper.tally->stimuli, 1, __ATOMIC_RELAXED);
        schedule_take((move){subject.step, MOVE_LOOSEN, 0}, false);
    }
    g_autoptr(GArray) stretches = g_array_new(false, false, sizeof(stretch));
    g_autoptr(GArray) places = g_array_new(false, false, sizeof(uint64_t));
    g_autoptr(GArray) urgent_sites = g_array_new(false, false, sizeof(uint64_t));
    survey map = {stretches, places, urgent_sites};
    take_survey(&map, &span);
    pick_nearest(&map);
    const schedule_mark first = save();
    for (unsigned i = 0; i < stretches->len && goes_on(); i++) {
        const stretch *each = &g_array_index(stretches, stretch, i);
        window own = span;
        own.begins_asleep = search.conditions.flags & JOB_PACED && each->sleep_step;
        if (each->is_picked &&
            run_to(&span, own.begins_asleep ? each->sleep_step : each->first_step)) {
            sweep_stretch(&own);
        }
    }
    return_to(first);
    aim_timers(&span, &map);
    return_to(start);
}
