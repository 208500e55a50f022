/* Firmware that keeps a time in 32 bits sees it wrap after 71 minutes, or 49 days. To run for so
   long would take too long. So the clock starts late, by as much as makes it wrap near one
   of the firmware's readings. If that is just behind it, a deadline overflows. If it is since the
   last, a deadline that had passed seems to lie ahead again.

   Firmware may rightly fail with such a clock, as when it prints its uptime. So a failure counts
   only if the same run passes with clocks that start as late, and do not wrap.

   A time of 64 bits does not wrap there, but carries into its upper word. If two contexts share
   it, the code around that moment is swept, as an interruption can now tear it. */
#include "conditions.h"
#include "support/hash.h"

#include <glib.h>

enum {
    WRAPS_MAX = 64,
    CARRIES_MAX = 8,
    /* The earlier clocks must not wrap either, and are about this far from doing so. */
    CLOCK_MAX_US = 1 << (JOB_WRAP_BITS - 1),
    /* A run that takes so much longer than the plainest is catching up with the clock. */
    WORK_FACTOR = 4,
    WORK_TO_SPARE = 1 << 20,
};

#define BITS(count) (UINT64_C(1) << (count))

/* Those of microseconds lie days ahead, to leave room for the earlier clocks. */
static const struct {
    uint64_t tick_us, count, tried_us;
} wraps[] = {
    {1, BITS(32), BITS(38)},
    {1, BITS(31), BITS(38) + BITS(31)},
    {1000, BITS(32), 1000 * BITS(32)},
    {1000, BITS(31), 1000 * BITS(31)},
};

/* One keeps the time of day, and the other the low bits of a count. */
static const uint64_t earlier_by_us[] = {2 * G_TIME_SPAN_DAY, 1000 * BITS(20)};

/* ---- Where ---- */

typedef struct {
    uint64_t clock_us; /* It wraps at the first tick after that. */
    unsigned rank;     /* How many that were chosen before it have its site. */
} chosen_wrap;

typedef struct {
    uint64_t clock_us, path;
} early_reading;

static struct {
    GArray *chosen;
    GHashTable *ranks;   /* Of each site. */
    GHashTable *last_us; /* When each site last read the clock. */
    GHashTable *early;   /* Of each site, its first early_reading. */
    GHashTable *met;     /* Each site, behind each stimulus. */
    uint64_t halfway_us;
} survey;

/* What only start-up does never meets a wrap. */
static bool is_past_start_up(void)
{
    return subject_time_us() &&
           (subject.stimuli || search.schedule.length || subject_time_us() >= survey.halfway_us);
}

static void add_wrap(uint64_t site, uint64_t clock_us)
{
    const uint64_t occasion = hash_add_two(site, subject.stimuli, search.schedule.length);
    if (g_hash_table_add(survey.met, GSIZE_TO_POINTER(occasion))) {
        const unsigned rank =
            GPOINTER_TO_UINT(g_hash_table_lookup(survey.ranks, GSIZE_TO_POINTER(site)));
        g_hash_table_insert(survey.ranks, GSIZE_TO_POINTER(site), GUINT_TO_POINTER(rank + 1));
        const chosen_wrap next = {clock_us, rank};
        g_array_append_val(survey.chosen, next);
    }
}

/* Code that also runs later was no part of start-up, and the steps may check it only early on. */
static void weigh_early_reading(uint64_t site, uint64_t clock_us)
{
    early_reading *early = g_hash_table_lookup(survey.early, GSIZE_TO_POINTER(site));
    if (!early && subject_time_us() && !is_past_start_up()) {
        g_hash_table_insert(
            survey.early, GSIZE_TO_POINTER(site),
            g_memdup2(&(early_reading){clock_us, subject_call_path()}, sizeof *early));
    } else if (early && is_past_start_up()) {
        if (early->path == subject_call_path()) {
            add_wrap(early->path, early->clock_us);
        }
        g_hash_table_remove(survey.early, GSIZE_TO_POINTER(site));
    }
}

/* A time stamp that has never been set looks recent just behind a wrap, as it does at boot. So a
   wrap that comes before a reading keeps its distance. */
static void choose(uint64_t site, uint64_t clock_us)
{
    void *last_us;
    if (clock_us < CLOCK_MAX_US) {
        weigh_early_reading(site, clock_us);
    }
    if (clock_us < CLOCK_MAX_US && is_past_start_up()) {
        add_wrap(site, clock_us);
        if (g_hash_table_lookup_extended(survey.last_us, GSIZE_TO_POINTER(site), NULL, &last_us) &&
            GPOINTER_TO_SIZE(last_us) < clock_us) {
            add_wrap(~site, (GPOINTER_TO_SIZE(last_us) + clock_us) / 2);
        }
    }
    g_hash_table_insert(survey.last_us, GSIZE_TO_POINTER(site), GSIZE_TO_POINTER(clock_us));
}

static int compare_ranks(const void *one, const void *other)
{
    return (int)((const chosen_wrap *)one)->rank - (int)((const chosen_wrap *)other)->rank;
}

/* The subject is at the end of the plainest schedule. Each site comes before any comes again. */
static GArray *choose_wraps(void)
{
    g_autoptr(GHashTable) ranks = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) last_us = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) early = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
    survey =
        (typeof(survey)){g_array_new(false, false, sizeof(chosen_wrap)), ranks, last_us, early, met,
                         MIN(subject_time_us(), CLOCK_MAX_US) / 2};
    subject_watch_clock(choose);
    conditions_run((job_conditions){0});
    subject_watch_clock(NULL);
    g_array_sort(survey.chosen, compare_ranks);
    return g_array_set_size(survey.chosen, MIN(survey.chosen->len, WRAPS_MAX));
}

/* ---- Runs ---- */

static run_outcome run_briefly(uint64_t uptime_us, uint64_t plain_work)
{
    const uint64_t work_bound = search.work_bound;
    search.work_bound = subject_work + WORK_FACTOR * plain_work + WORK_TO_SPARE;
    const run_outcome outcome = conditions_run((job_conditions){.uptime_us = uptime_us});
    search.work_bound = work_bound;
    return outcome;
}

typedef struct {
    uint64_t uptime_us, time_us;
} carry;

/* Returns false if no wrap can be judged. `carries` is null for a count that has none. */
static bool try_wrap(uint64_t uptime_us, uint64_t plain_work, GArray *carries)
{
    if (carries) {
        subject_watch_carries(true);
    }
    const run_outcome outcome = run_briefly(uptime_us, plain_work);
    const carry seen = {uptime_us, carries ? subject_end_watch_of_carries() : JOB_UNBOUNDED};
    if (outcome == RUN_PASSES) {
        if (seen.time_us != JOB_UNBOUNDED) {
            g_array_append_val(carries, seen);
        }
        return true;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(earlier_by_us); i++) {
        if (run_briefly(uptime_us - earlier_by_us[i], plain_work) != RUN_PASSES) {
            return false;
        }
    }
    search.work_bound = UINT64_MAX;
    if (conditions_run((job_conditions){.uptime_us = uptime_us}) == RUN_FAILS) {
        findings_add_failure();
    }
    return false;
}

static void sweep_carries(const GArray *carries)
{
    for (unsigned i = 0; i < MIN(carries->len, CARRIES_MAX) && search_goes_on(); i++) {
        const carry *each = &g_array_index(carries, carry, i);
        schedule_set_conditions((job_conditions){.uptime_us = each->uptime_us});
        search.carry_us = each->time_us;
        conditions_sweep();
    }
    search.carry_us = 0;
}

static bool plainest_runs_on(void)
{
    subject_watch_carries(false);
    const run_outcome outcome = conditions_run((job_conditions){0});
    subject_end_watch_of_carries();
    return outcome == RUN_PASSES && !subject.has_exited;
}

void wraps_try(uint64_t plain_work)
{
    job_progress *progress = &search.job->progress;
    const bool runs_on = subject.has_steps || progress->lifetime.never_returns;
    if (!runs_on || !subject_can_start_late() || !plainest_runs_on()) {
        return;
    }
    g_autoptr(GArray) chosen = choose_wraps();
    g_autoptr(GArray) carries = g_array_new(false, false, sizeof(carry));
    bool is_open[G_N_ELEMENTS(wraps)];
    for (size_t kind = 0; kind < G_N_ELEMENTS(wraps); kind++) {
        const bool is_of_ticks = wraps[kind].tick_us > 1;
        const uint64_t count_us = is_of_ticks ? progress->count_us ?: wraps[kind].tick_us : 1;
        is_open[kind] = wraps[kind].count * count_us <= search.job->order.uptime_us &&
                        (progress->reads_clock || is_of_ticks);
    }
    for (unsigned i = 0; i < chosen->len && search_goes_on(); i++) {
        const chosen_wrap *each = &g_array_index(chosen, chosen_wrap, i);
        for (size_t kind = 0; kind < G_N_ELEMENTS(wraps) && !search.shared->must_end; kind++) {
            const uint64_t tick_us = wraps[kind].tick_us;
            const uint64_t wrap_us = (each->clock_us / tick_us + 1) * tick_us;
            if (is_open[kind]) {
                is_open[kind] = try_wrap(wraps[kind].tried_us - wrap_us, plain_work,
                                         wraps[kind].count == BITS(32) ? carries : NULL);
                progress->depends_on_uptime |= !is_open[kind];
            }
        }
    }
    if (conditions_allot(plain_work)) {
        sweep_carries(carries);
    }
}
