/* Single interruptions, anywhere in a long run.

   The run falls into stretches of code, each from a wake to the next sleep. Most repeat an earlier
   one, and most places within one end like its start or its end. So a sweep picks the stretches in
   which a place of the code is met for the first few times. It lands before each of those, behind
   it, and at each point within. Only what then differs from the first two is a race, and is
   followed far. Each level picks more stretches, and follows the others further, until that is all
   of them.

   One window is the plainest schedule, with its firings and stalls. Each stimulus has another, in
   which it has given up its time: all that follows it then comes as much earlier or later.

   What a firing or a stimulus sets off may also lie behind a timer, as when a press is debounced.
   So each is also aimed: it comes just so early that its timer runs out within the stretch. */
#include "schedule.h"
#include "seen.h"
#include "support/hash.h"
#include "support/process.h"
#include "workers.h"

#include <glib.h>

/* Each level multiplies these by four. */
enum {
    SIGHTINGS = 1,   /* Stretches that are picked for one place. */
    TURNS = 16,      /* Landings at one place within a stretch. */
    SHORT_TAIL = 8,  /* Waits. */
    LONG_TAIL = 256, /* For firmware that never returns. */
    HOLD = 32,       /* Waits by which a stimulus is late. */
    WINDOW_OF_PLAIN = 4096,
};

enum {
    HOLD_OF_FIRST = 2048,   /* The first stimulus of each kind waits for code that seldom runs. */
    STRETCH_WAITS_MAX = 32, /* Of declared work, in firmware that never sleeps. */
    WINDOW_MAX = JOB_WAITS_MAX / 2,
    FIRINGS_AHEAD_MAX = 3,
    LOOKS_PER_HALVING = 8,
    LEVEL_MAX = 12,
    SHARED_STATES = 1 << 20,
    FIRST_LEVEL_WORK = 600000000,
    SHARE_OF_BRIEF = 4,
};

/* What workers add up. */
typedef struct {
    uint64_t windows_taken;
    uint64_t stretches, tried, stimuli;
    uint64_t reach_us;
    bool has_more; /* For a higher level. */
} sweep_tally;

static struct {
    unsigned level;
    sweep_tally *tally;
    uint64_t lessons;
    uint64_t windows, next_own_window;
    uint64_t window_work; /* On subject_work: from there on this window has no more long tails. */
    uint64_t salt;        /* States that were met with another are not merged with. */

    /* Of the plainest schedule of a scenario. */
    uint64_t end_us, longest_gap_us, stimuli;
} self;

typedef struct {
    bool is_loose;
    uint64_t due_us;       /* Of the stimulus. The stretches nearest to it come first. */
    uint64_t waits;        /* From then on, */
    uint64_t waits_beyond; /* or only these, once the scenario would be over. */
    bool is_aimed;         /* It has come, and what lands is the alarm of its timer. */
} window;

typedef struct {
    uint64_t first_step;
    uint64_t time_us;
    unsigned first_place; /* In the survey's. */
    bool is_picked;
    bool is_late;   /* It begins behind `due_us`. */
    bool is_beyond; /* The scenario would be over by then. */
} stretch;

static uint64_t scaled(uint64_t amount)
{
    return search.job->order.unreduced ? UINT32_MAX : amount << 2 * self.level;
}

static bool goes_on(void)
{
    return search_goes_on() && self.lessons == search.shared->lessons;
}

/* A firing takes back the wait that it comes in. */
static uint64_t waits_since(uint64_t first_wait)
{
    return subject.waits - MIN(subject.waits, first_wait);
}

static bool is_power_of_two(uint64_t number)
{
    return !(number & (number - 1));
}

/* Counts a sighting, and says which it is. */
static uint64_t count(GHashTable *counts, uint64_t place)
{
    char *const seen = (char *)g_hash_table_lookup(counts, GSIZE_TO_POINTER(place)) + 1;
    g_hash_table_insert(counts, GSIZE_TO_POINTER(place), seen);
    return GPOINTER_TO_SIZE(seen);
}

static bool is_swept(const window *span, move offered)
{
    if (span->is_aimed) {
        return offered.kind == (subject.stop == STOP_IDLE ? MOVE_NONE : MOVE_STALL);
    }
    return span->is_loose
               ? offered.kind == MOVE_PROCEED
               : offered.kind == MOVE_STALL || offered.kind == MOVE_ROTATE ||
                     offered.kind == MOVE_LAG || (offered.kind == MOVE_FIRE && !subject.has_steps);
}

static uint64_t place_of(move offered)
{
    return hash_add_two(subject_site(), offered.kind, offered.argument);
}

/* ---- Tails ---- */

typedef enum { TAIL_PASSES, TAIL_FAILS_SCENARIO } tail_outcome;

static bool was_met(void)
{
    return !search.job->order.unreduced &&
           seen_visit((seen_state){.digest = hash_add(subject_digest(), self.salt)});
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
    return now_us - *since_us > 2 * self.longest_gap_us;
}

typedef struct {
    uint64_t waits;
    bool merges;
    bool may_give_up; /* On a scenario that is stuck. */
} tail;

static void cut_tail(const window *span, tail length)
{
    self.tally->has_more |= span->due_us <= self.end_us;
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

/* ---- Walking along a window ---- */

typedef struct {
    size_t length;
    unsigned interruptions;
} schedule_mark;

static void stop_where_moves_are(void)
{
    search.rules.forced = UINT64_MAX;
    search.rules.point_filter = NO_POINTS;
    search.rules.listens = true;
    search.rules.horizon = JOB_UNBOUNDED;
}

static schedule_mark save(void)
{
    subject_save();
    return (schedule_mark){search.schedule.length, search.schedule.interruptions};
}

static void return_to(schedule_mark mark)
{
    subject_pop();
    search.schedule.length = mark.length;
    search.schedule.interruptions = mark.interruptions;
    stop_where_moves_are();
}

/* Returns false at the window's end. */
static bool reach_offer(move_offer *offer)
{
    if (!goes_on() || !schedule_reach_step()) {
        return false;
    }
    subject_offer(offer);
    return true;
}

/* Returns false if nothing is left but the stimulus, which would end the window. */
static bool step_on(const window *span, const move_offer *offer)
{
    const move plainest = offered_move(offer, 0);
    if (span->is_loose && plainest.kind == MOVE_PROCEED) {
        return false;
    }
    schedule_take(plainest, false);
    return true;
}

static bool ends_stretch(uint64_t first_wait)
{
    return subject.stop == STOP_IDLE || waits_since(first_wait) > STRETCH_WAITS_MAX;
}

/* ---- One stretch ---- */

typedef enum { AT_ENDS, AT_ENDS_IN_FULL, WITHIN } landing_site;

static tail tail_from(const window *span, landing_site site)
{
    const bool may_give_up = span->is_loose && !search.job->order.unreduced;
    if (site == AT_ENDS_IN_FULL) {
        return (tail){JOB_UNBOUNDED, false, may_give_up};
    }
    const bool is_cut =
        search.job->progress.lifetime.never_returns || subject_work > self.window_work;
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
            self.tally->has_more = true;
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
    if (is_open && subject.stop != STOP_IDLE && !(worst && site == AT_ENDS_IN_FULL)) {
        do {
            is_open = step_on(span, &offer) && reach_offer(&offer);
        } while (is_open && !ends_stretch(first_wait));
        worst |= is_open ? land_here(span, &offer, site, NULL) : TAIL_FAILS_SCENARIO;
    }
    return_to(start);
    return worst;
}

/* Lands at each point of it, up to the first at which the scenario fails. Returns that step, or 0.
   With `last_step` it goes straight there, and keeps that failure. */
static uint64_t land_within(const window *span, uint64_t last_step)
{
    const uint64_t first_wait = subject.waits;
    const schedule_mark start = save();
    g_autoptr(GHashTable) turns = g_hash_table_new(NULL, NULL);
    uint64_t failing_step = 0;
    for (move_offer offer; reach_offer(&offer) && !ends_stretch(first_wait);) {
        if (last_step && subject.step >= last_step) {
            const move landing = {subject.step, span->is_aimed ? MOVE_STALL : MOVE_PROCEED, 0};
            if (follow(span, landing, (tail){.waits = JOB_UNBOUNDED})) {
                findings_add_failure();
            }
            break;
        }
        if (!last_step && land_here(span, &offer, WITHIN, turns) && !failing_step) {
            failing_step = subject.step;
        }
        if (!step_on(span, &offer)) {
            break;
        }
    }
    return_to(start);
    return failing_step;
}

/* A stimulus that is far from its time may well fail a step. That shows a race only if it passes
   just before the stretch, and just behind it. */
static void sweep_stretch(const window *span)
{
    self.salt = span->is_loose ? hash_add_two(self.windows, subject.waits, span->is_aimed) : 0;
    const bool fails_at_ends = land_at_ends(span, AT_ENDS);
    const uint64_t failing_step = land_within(span, 0);
    if (failing_step && !fails_at_ends && !land_at_ends(span, AT_ENDS_IN_FULL) && goes_on()) {
        land_within(span, failing_step);
    }
}

/* ---- One window ---- */

typedef struct {
    GArray *stretches;
    GArray *places; /* Of each stretch in turn, each once. */
} survey;

static void note_places(survey *map, GHashTable *last_met, const window *span,
                        const move_offer *offer)
{
    for (uint32_t i = 0; i < offer->count && !offer->is_choice; i++) {
        if (is_swept(span, offered_move(offer, i))) {
            const uint64_t place = place_of(offered_move(offer, i));
            void *const key = GSIZE_TO_POINTER(place);
            void *const here = GUINT_TO_POINTER(map->stretches->len);
            if (g_hash_table_lookup(last_met, key) != here) {
                g_hash_table_insert(last_met, key, here);
                g_array_append_val(map->places, place);
            }
        }
    }
}

/* Firmware may fail for want of a stimulus that is later than the whole scenario. That says nothing
   of it, and nor does the stretch in which it does. */
static void judge_end_of_window(survey *map, const window *span)
{
    if (subject.stop != STOP_END || !subject.has_failed) {
        return;
    }
    if (span->is_loose && (subject.has_failed_scenario || subject_time_us() > self.end_us)) {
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
    uint64_t first_wait = 0, due_wait = subject.waits;
    bool is_between = true;
    for (move_offer offer; reach_offer(&offer);) {
        if (is_between) {
            const uint64_t now_us = subject_time_us();
            due_wait = now_us < span->due_us ? subject.waits : due_wait;
            if (waits_since(due_wait) > (now_us > self.end_us ? span->waits_beyond : span->waits)) {
                self.tally->has_more |= now_us <= self.end_us && span->waits < WINDOW_MAX;
                break;
            }
            const stretch next = {subject.step,           now_us,
                                  map->places->len,       false,
                                  now_us >= span->due_us, now_us > self.end_us};
            g_array_append_val(map->stretches, next);
            first_wait = subject.waits;
        }
        note_places(map, last_met, span, &offer);
        is_between = ends_stretch(first_wait);
        if (!step_on(span, &offer)) {
            break;
        }
    }
    judge_end_of_window(map, span);
    if (!span->is_loose && !self.tally->reach_us) {
        self.tally->reach_us = subject_time_us();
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
        __atomic_add_fetch(&self.tally->stretches, 1, __ATOMIC_RELAXED);
        __atomic_add_fetch(&self.tally->tried, each->is_picked, __ATOMIC_RELAXED);
        self.tally->has_more |= !each->is_picked;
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

/* Returns false if the window ends first. */
static bool run_to(const window *span, uint64_t step)
{
    schedule_run_quietly();
    search.rules.forced = step;
    move_offer offer;
    while (subject.step < step && reach_offer(&offer) && step_on(span, &offer)) {
    }
    stop_where_moves_are();
    return subject.step >= step && goes_on();
}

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

/* At STOP_MOMENT. Each firing that could come then does. */
static void land_aimed(const window *span, uint64_t time_us, const stretch *target)
{
    const __uint128_t parts = (__uint128_t)(time_us - subject_time_us()) * MOMENT_PARTS_MAX;
    const uint32_t place = (uint32_t)((parts - 1) / subject_wait_left_us() + 1);
    const schedule_mark start = save();
    move_offer firings, offer;
    schedule_take((move){subject.step, MOVE_CHOOSE, MIN(place, MOMENT_PARTS_MAX - 1)}, true);
    const window aimed = {.is_loose = span->is_loose, .due_us = span->due_us, .is_aimed = true};
    for (uint32_t i = 0; reach_offer(&firings) && i < firings.count; i++) {
        const schedule_mark here = save();
        schedule_run_quietly();
        schedule_take(offered_move(&firings, i), false);
        while (reach_offer(&offer) && subject_time_us() < target->time_us) {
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

static void aim(const window *span, const GArray *stretches, uint64_t duration_us)
{
    const schedule_mark start = save();
    move_offer offer;
    for (unsigned i = 0; i < stretches->len && goes_on(); i++) {
        const stretch *each = &g_array_index(stretches, stretch, i);
        if (each->is_picked && each->time_us >= duration_us &&
            wait_until(span, each->time_us - duration_us + 1, &offer)) {
            land_aimed(span, each->time_us - duration_us + 1, each);
        }
    }
    return_to(start);
}

/* Only an alarm that sets off other code can race with what it interrupts. */
static void aim_timers(const window *span, const GArray *stretches)
{
    const job_progress *seen = &search.job->progress;
    const uint64_t cause = span->is_loose ? subject.stimuli + 1 : 0;
    const bool may_aim = seen->hardware_preempts && search.job->order.interruptions > 1 &&
                         (span->is_loose || !subject.has_steps);
    for (uint32_t i = 0; may_aim && i < seen->timer_count; i++) {
        if (seen->timers[i].stimulus == cause) {
            aim(span, stretches, seen->timers[i].duration_us);
        }
    }
}

/* Shards take the windows in turn, and their workers whichever is still free. */
static bool claim_window(void)
{
    const job_order *order = &search.job->order;
    const uint64_t number = self.windows++;
    if (number % order->shards != order->shard) {
        return false;
    }
    if (self.next_own_window <= number / order->shards) {
        self.next_own_window = __atomic_add_fetch(&self.tally->windows_taken, 1, __ATOMIC_RELAXED);
    }
    return self.next_own_window == number / order->shards + 1;
}

static void sweep_window(window span)
{
    if (!claim_window()) {
        return;
    }
    const schedule_mark start = save();
    stop_where_moves_are();
    /* The first level must end in good time, however many tails differ for no reason. */
    self.window_work = self.level || search.job->order.unreduced
                           ? UINT64_MAX
                           : subject_work + FIRST_LEVEL_WORK / (self.stimuli + 1) /
                                                (search.job->order.is_brief ? SHARE_OF_BRIEF : 1);
    if (span.is_loose) {
        __atomic_add_fetch(&self.tally->stimuli, 1, __ATOMIC_RELAXED);
        schedule_take((move){subject.step, MOVE_LOOSEN, 0}, false);
    }
    g_autoptr(GArray) stretches = g_array_new(false, false, sizeof(stretch));
    g_autoptr(GArray) places = g_array_new(false, false, sizeof(uint64_t));
    survey map = {stretches, places};
    take_survey(&map, &span);
    pick_nearest(&map);
    const schedule_mark first = save();
    for (unsigned i = 0; i < stretches->len && goes_on(); i++) {
        const stretch *each = &g_array_index(stretches, stretch, i);
        if (each->is_picked && run_to(&span, each->first_step)) {
            sweep_stretch(&span);
        }
    }
    return_to(first);
    aim_timers(&span, stretches);
    return_to(start);
}

/* ---- All windows ---- */

static void begin_schedule(void)
{
    schedule_rewind();
    stop_where_moves_are();
}

static void sweep_stimuli(void)
{
    g_autoptr(GHashTable) kinds = g_hash_table_new(NULL, NULL);
    uint64_t loosened = 0;
    for (move_offer offer; reach_offer(&offer);) {
        subject_stimulus next;
        if (loosened <= subject.stimuli && subject_can_loosen(&next)) {
            loosened = subject.stimuli + 1;
            const uint64_t least = count(kinds, next.kind) == 1 ? HOLD_OF_FIRST : HOLD;
            sweep_window((window){.is_loose = true,
                                  .due_us = next.due_us,
                                  .waits = MIN(MAX(scaled(HOLD), least), WINDOW_MAX),
                                  .waits_beyond = least});
        }
        search.rules.point_filter = loosened <= subject.stimuli ? ALL_POINTS : NO_POINTS;
        schedule_take(offered_move(&offer, 0), false);
    }
}

/* Code may run only once a firing has come. Returns false if no other would be left. */
static bool fire_at_first_sleep(void)
{
    move_offer offer;
    while (reach_offer(&offer) && (subject.stop != STOP_IDLE || !subject_is_owed_firing())) {
        if (subject.waits > search.patience) {
            return false;
        }
        schedule_take(offered_move(&offer, 0), false);
    }
    if (subject.stop != STOP_IDLE || offered_move(&offer, !offer.is_free).kind != MOVE_FIRE) {
        return false;
    }
    schedule_take(offered_move(&offer, !offer.is_free), !offer.is_free);
    return true;
}

static void sweep_firings(void)
{
    const uint64_t most = MIN(search.job->order.interruptions - 1, FIRINGS_AHEAD_MAX);
    for (uint64_t ahead = 0; ahead <= most && goes_on() && (!ahead || fire_at_first_sleep());
         ahead++) {
        sweep_window((window){.waits = MIN(scaled(WINDOW_OF_PLAIN) >> ahead, WINDOW_MAX)});
    }
}

static void sweep_windows(unsigned worker G_GNUC_UNUSED)
{
    const search_job *job = search.job;
    self.windows = self.next_own_window = 0;
    begin_schedule();
    if (!subject.has_steps) {
        sweep_firings();
        return;
    }
    if (job->progress.withheld && !job->progress.preemptions && job->order.may_preempt_more) {
        sweep_window((window){.waits = JOB_UNBOUNDED});
    }
    if (!job->order.keeps_stimuli_on_time) {
        sweep_stimuli();
    }
}

static void measure_scenario(void)
{
    uint64_t since_us = self.longest_gap_us = self.stimuli = 0;
    begin_schedule();
    schedule_run_quietly();
    for (move_offer offer; reach_offer(&offer);) {
        schedule_take(offered_move(&offer, 0), false);
        self.end_us = subject_time_us();
        self.longest_gap_us = MAX(self.longest_gap_us, self.end_us - since_us);
        since_us = self.stimuli == subject.stimuli ? since_us : self.end_us;
        self.stimuli = subject.stimuli;
    }
}

bool sweep(unsigned level, unsigned workers)
{
    job_progress *progress = &search.job->progress;
    if (!search.job->order.interruptions) {
        return false;
    }
    self.tally = self.tally ?: process_reserve_shared(sizeof *self.tally);
    self.level = level;
    search.rules.preemptions = search_most_preemptions();
    search.rules.offers_lags = true;
    self.end_us = JOB_UNBOUNDED;
    self.lessons = UINT64_MAX;
    uint64_t surprises;
    do {
        /* A surprise adds places to land, and leaves the tails that were followed as they are. */
        if (self.lessons != search.shared->lessons) {
            seen_reset(workers > 1 ? SHARED_STATES : 0, workers > 1);
            *self.tally = (sweep_tally){0};
        }
        surprises = subject_surprises();
        self.lessons = search.shared->lessons;
        if (subject.has_steps) {
            measure_scenario();
        }
        *self.tally = (sweep_tally){.has_more = self.tally->has_more};
        workers_run(workers, sweep_windows);
    } while (search_goes_on() && (!goes_on() || surprises != subject_surprises()));
    search.rules.offers_lags = false;

    const sweep_tally *done = self.tally;
    if (search_goes_on()) {
        progress->sweep = (job_sweep){done->reach_us, done->stimuli, done->stretches, done->tried,
                                      done->has_more};
    }
    return done->has_more && level < LEVEL_MAX;
}
