/* Surveys one window, and picks its stretches. */
#include "sweep_aim.h"
#include "sweep_phases.h"
#include "sweep_sequel.h"

enum { FIRST_LEVEL_WORK = 600000000, JUMP_US = 10 };

/* Behind the end of a scenario, firmware that computes much is followed for fewer waits. */
enum { WORK_PER_WAIT_BEYOND = 10000, SHARE_OF_BEYOND = 16 };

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
    subject_edge edge;
    for (unsigned i = 0;
         span->is_of_edges && subject.stop == STOP_POINT && subject_find_edge(i, &edge); i++) {
        note_once(map, last_met, map->places, hash_add(subject_site(), edge.part));
    }
    for (uint32_t i = 0; i < offer->count && !offer->is_choice && !span->is_of_edges; i++) {
        if (is_swept(span, offered_move(offer, i))) {
            note_once(map, last_met, map->places, place_of(offered_move(offer, i)));
        }
    }
    g_hash_table_add(map->sites, GSIZE_TO_POINTER(subject_site()));
    if (subject_is_urgent()) {
        note_once(map, last_met, map->urgent_sites, subject_site());
    }
}

/* `last_us` is the time of the last point. A loop that polls the clock makes no jump. */
static void note_instant(survey *map, bool begins_stretch, uint64_t *last_us)
{
    const instant now = {subject_time_us(), map->stretches->len - 1};
    stretch *own = &g_array_index(map->stretches, stretch, now.stretch);
    own->takes_time |= now.time_us > own->time_us;
    if (begins_stretch || subject.stop == STOP_POINT) {
        if (begins_stretch || now.time_us - *last_us >= JUMP_US) {
            g_array_append_val(map->instants, now);
        }
        *last_us = now.time_us;
    }
}

/* Firmware may fail for want of a stimulus that is later than the whole scenario. That says nothing
   of it, and nor does the stretch in which it does. Worn flash puts off the scenario's end. */
static void judge_end_of_window(survey *map, const window *span)
{
    if (subject.stop != STOP_END || !subject.has_failed) {
        return;
    }
    const bool may_be_over =
        subject_time_us() > sweeper.end_us || search.conditions.flags & JOB_WORN;
    if (is_excused(span) || (span->is_loose && may_be_over)) {
        const unsigned count = map->stretches->len;
        g_array_set_size(map->places,
                         count ? g_array_index(map->stretches, stretch, count - 1).first_place : 0);
    } else {
        schedule_end();
    }
}

static void take_survey(survey *map, const window *span)
{
    const schedule_mark start = save();
    g_autoptr(GHashTable) last_met = g_hash_table_new(NULL, NULL);
    const uint64_t first_work = subject_work;
    uint64_t first_wait = 0, due_wait = subject.waits, end_work = subject_work;
    const uint64_t work_beyond =
        MIN(span->waits_beyond * WORK_PER_WAIT_BEYOND,
            (search.work_bound - MIN(search.work_bound, subject_work)) / SHARE_OF_BEYOND);
    uint64_t sleep_step = 0, sleep_us = 0, last_us = 0;
    bool is_between = true;
    search.rules.point_filter = span->is_of_edges ? ALL_POINTS : NO_POINTS;
    for (move_offer offer; reach_offer(&offer);) {
        if (is_between) {
            const uint64_t now_us = subject_time_us();
            due_wait = now_us < span->due_us ? subject.waits : due_wait;
            end_work = now_us > sweeper.end_us ? end_work : subject_work;
            if (waits_since(due_wait) > (now_us > sweeper.end_us || span->is_endless
                                             ? span->waits_beyond
                                             : span->waits) ||
                subject_work - end_work > work_beyond) {
                sweeper.tally->has_more |= now_us <= sweeper.end_us && span->waits < WINDOW_MAX;
                break;
            }
            const stretch next = {.first_step = subject.step,
                                  .sleep_step = sleep_step,
                                  .sleep_us = sleep_us,
                                  .time_us = now_us,
                                  .first_urgent_site = map->urgent_sites->len,
                                  .first_place = map->places->len,
                                  .is_late = now_us >= span->due_us,
                                  .is_beyond = now_us > sweeper.end_us};
            g_array_append_val(map->stretches, next);
            first_wait = subject.waits;
        }
        note_places(map, last_met, span, &offer);
        note_instant(map, is_between, &last_us);
        if (span->is_of_edges) {
            phases_note_edges(map->trains);
        }
        is_between = ends_stretch(first_wait);
        sleep_step = subject.stop == STOP_IDLE ? subject.step : 0;
        sleep_us = subject_time_us();
        if (!step_on(span, &offer)) {
            break;
        }
    }
    map->work = subject_work - first_work;
    judge_end_of_window(map, span);
    if (!span->is_loose && !span->is_further && !sweeper.tally->reach_us) {
        sweeper.tally->reach_us = subject_time_us();
    }
    return_to(start);
}

static void pick(const survey *map, unsigned index, GHashTable *sightings, bool picks_repeats)
{
    stretch *each = &g_array_index(map->stretches, stretch, index);
    const unsigned end = index + 1 < map->stretches->len ? each[1].first_place : map->places->len;
    const uint64_t wanted = each->is_beyond ? SIGHTINGS : scaled(SIGHTINGS);
    for (unsigned i = each->first_place; i < end; i++) {
        const uint64_t sighting = count(sightings, g_array_index(map->places, uint64_t, i));
        each->is_picked |= sighting <= wanted || (picks_repeats && is_power_of_two(sighting));
    }
    if (each->first_place < end && !each->is_beyond) {
        __atomic_add_fetch(&sweeper.tally->stretches, 1, __ATOMIC_RELAXED);
        __atomic_add_fetch(&sweeper.tally->tried, each->is_picked, __ATOMIC_RELAXED);
        sweeper.tally->has_more |= !each->is_picked;
    }
}

static void pick_nearest(const survey *map, const window *span)
{
    const bool picks_repeats = !subject.has_steps || span->picks_repeats;
    g_autoptr(GHashTable) earlier = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) later = g_hash_table_new(NULL, NULL);
    const stretch *all = (const stretch *)map->stretches->data;
    for (unsigned i = map->stretches->len; i--;) {
        if (!all[i].is_late) {
            pick(map, i, earlier, picks_repeats);
        }
    }
    for (unsigned i = 0; i < map->stretches->len; i++) {
        if (all[i].is_late) {
            pick(map, i, later, picks_repeats);
        }
    }
}

/* A contact that is still bouncing as the stretch begins may be read either way, by luck. */
static bool is_judged_from_sleep(const window *span, const stretch *each)
{
    return search.conditions.flags & JOB_PACED && each->takes_time && each->sleep_step &&
           each->time_us - each->sleep_us > span->last_edges_us[0];
}

static void loosen(const window *span)
{
    if (span->is_loose) {
        schedule_take((move){subject.step, MOVE_LOOSEN, 0}, false);
    }
}

static void aim_what_follows(const window *span, const survey *map)
{
    sequel later = span->is_loose && !span->is_bounce ? sequel_of_stimulus(span, map) : (sequel){0};
    const schedule_mark start = save();
    loosen(span);
    aim_timers(span, map, later);
    return_to(start);
    g_clear_pointer(&later.leads_us, g_array_unref);
}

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
    __atomic_add_fetch(&sweeper.tally->stimuli, span.is_loose, __ATOMIC_RELAXED);
    loosen(&span);
    g_autoptr(GArray) stretches = g_array_new(false, false, sizeof(stretch));
    g_autoptr(GArray) places = g_array_new(false, false, sizeof(uint64_t));
    g_autoptr(GArray) urgent_sites = g_array_new(false, false, sizeof(uint64_t));
    g_autoptr(GArray) instants = g_array_new(false, false, sizeof(instant));
    g_autoptr(GArray) trains = phases_new_trains();
    g_autoptr(GHashTable) sites = g_hash_table_new(NULL, NULL);
    survey map = {stretches, places, urgent_sites, instants, trains, sites, 0};
    take_survey(&map, &span);
    pick_nearest(&map, &span);
    if (span.is_of_edges || search.conditions.flags & JOB_WORN) {
        span.is_of_edges ? phases_aim(&span, &map) : aim_delays(&span, &map);
        return_to(start);
        phases_aim_from_start(&map);
        return;
    }
    for (unsigned i = 0; i < stretches->len && goes_on(); i++) {
        const stretch *each = &g_array_index(stretches, stretch, i);
        window own = span;
        own.begins_asleep = is_judged_from_sleep(&span, each);
        if (each->is_picked && !(span.is_bounce && each->time_us > span.due_us) &&
            run_to(&span, own.begins_asleep ? each->sleep_step : each->first_step)) {
            sweep_stretch(&own);
        }
    }
    return_to(start);
    if (!span.is_tentative) {
        aim_what_follows(&span, &map);
    }
    if (span.is_ranged) {
        aim_range(&span, &map);
    }
}
