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
   So each is also aimed: it comes just so early that its timer runs out within the stretch; or, if
   the stretch has urgent code, that the stretch's alarm rings within what it has set off.

   There are further windows. In one, sleeps end late as on a chip, so timers that keep their
   distance in virtual time come to meet; it begins where any scenario ends. In one, the edges that
   a part makes by itself get another phase. Without steps, others begin just before a long timer
   runs out. */
#pragma once

#include "schedule.h"
#include "support/hash.h"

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
    STRETCH_WAITS_MAX = 32, /* Of declared work, in firmware that never sleeps. */
    WINDOW_MAX = JOB_WAITS_MAX / 2,
    WINDOW_OF_LONG_TIMER = 64,
};

/* What workers add up. */
typedef struct {
    uint64_t windows_taken;
    uint64_t stretches, tried, stimuli;
    uint64_t reach_us;
    bool has_more; /* For a higher level. */
} sweep_tally;

typedef struct {
    unsigned level;
    sweep_tally *tally;
    uint64_t lessons;
    uint64_t windows, next_own_window;
    uint64_t window_work; /* On subject_work: from there on this window has no more long tails. */

    /* Of the plainest schedule of a scenario. */
    uint64_t end_us, longest_gap_us, stimuli, last_sleep_step;
    bool has_edges; /* As known when the workers began, so that all have the same windows. */
} sweep_state;

extern sweep_state sweeper;

typedef struct {
    bool is_loose;
    uint64_t due_us;           /* Of the stimulus. The stretches nearest to it come first. */
    uint64_t waits;            /* From then on, */
    uint64_t waits_beyond;     /* or only these, once the scenario would be over. */
    uint64_t least_tail;       /* In waits, for what ends unlike both ends of its stretch. */
    bool is_aimed;             /* It has come, and what lands is an alarm. */
    bool is_ranged;            /* A range of delays comes before it. */
    bool is_of_edges;          /* The parts' edges are aimed at its stretches. */
    bool is_endless;           /* The scenario is over, and the firmware runs on. */
    bool is_tentative;         /* The firmware may fail in it, and yet have no fault. */
    bool picks_repeats;        /* At ever longer gaps, as one without steps does. */
    uint64_t last_edges_us[2]; /* As the stimulus's. */
    bool is_bounce;            /* To come late, it would make its contact bounce for too long. */
    bool
        begins_asleep; /* The stretch does, as what lands at its first point may already be late. */
    bool is_further;   /* It is not the one that tells how far the sweep reaches. */
} window;

/* Each begins at the subject's present stop, and comes back there. */
void sweep_window(window span);
void sweep_stretch(const window *span);
void sweep_follow(const window *span, move landing);

/* ---- What all parts of a sweep use ---- */

static inline uint64_t scaled(uint64_t amount)
{
    return search.job->order.unreduced ? UINT32_MAX : amount << 2 * sweeper.level;
}

static inline bool goes_on(void)
{
    return search_goes_on() && sweeper.lessons == search.shared->lessons;
}

/* A firing takes back the wait that it comes in. */
static inline uint64_t waits_since(uint64_t first_wait)
{
    return subject.waits - MIN(subject.waits, first_wait);
}

static inline uint64_t place_of(move offered)
{
    return hash_add_two(subject_site(), offered.kind, offered.argument);
}

static inline bool is_power_of_two(uint64_t number)
{
    return !(number & (number - 1));
}

/* Counts a sighting, and says which it is. */
static inline uint64_t count(GHashTable *counts, uint64_t place)
{
    char *const seen = (char *)g_hash_table_lookup(counts, GSIZE_TO_POINTER(place)) + 1;
    g_hash_table_insert(counts, GSIZE_TO_POINTER(place), seen);
    return GPOINTER_TO_SIZE(seen);
}

/* A clock that starts late may upset firmware in ways that a wrap does not. */
static inline bool counts_only_races(const window *span)
{
    return span->is_tentative || search.conditions.uptime_us;
}

/* Whether the schedule has failed in a way that may be the window's doing. */
static inline bool is_excused(const window *span)
{
    return subject.stop == STOP_END && subject.has_failed &&
           (counts_only_races(span) || span->is_bounce ||
            (span->is_loose && subject.has_failed_scenario && !subject.has_kept_range));
}

static inline bool is_swept(const window *span, move offered)
{
    if (span->is_aimed) {
        return offered.kind == (subject.stop == STOP_IDLE ? MOVE_NONE : MOVE_STALL);
    }
    return span->is_loose ? offered.kind == MOVE_PROCEED
                          : offered.kind == MOVE_STALL || offered.kind == MOVE_ROTATE ||
                                offered.kind == MOVE_LAG || offered.kind == MOVE_FAULT ||
                                (offered.kind == MOVE_CUT && search.rules.bounds_mishaps) ||
                                ((offered.kind == MOVE_FIRE || offered.kind == MOVE_CUT) &&
                                 !subject.has_steps);
}

typedef struct {
    size_t length;
    unsigned interruptions;
} schedule_mark;

static inline void stop_where_moves_are(void)
{
    search.rules.forced = UINT64_MAX;
    search.rules.point_filter = NO_POINTS;
    search.rules.listens = true;
    search.rules.horizon = JOB_UNBOUNDED;
}

static inline void begin_schedule(void)
{
    schedule_rewind();
    stop_where_moves_are();
}

static inline schedule_mark save(void)
{
    subject_save();
    return (schedule_mark){search.schedule.length, search.schedule.interruptions};
}

static inline void return_to(schedule_mark mark)
{
    subject_pop();
    search.schedule.length = mark.length;
    search.schedule.interruptions = mark.interruptions;
    stop_where_moves_are();
}

/* Returns false at the window's end. */
static inline bool reach_offer(move_offer *offer)
{
    if (!goes_on() || !schedule_reach_step()) {
        return false;
    }
    subject_offer(offer);
    return true;
}

/* Returns false if nothing is left but the stimulus, which would end the window. */
static inline bool step_on(const window *span, const move_offer *offer)
{
    const move plainest = offered_move(offer, 0);
    if (span->is_loose && plainest.kind == MOVE_PROCEED) {
        return false;
    }
    schedule_take(plainest, false);
    return true;
}

static inline bool ends_stretch(uint64_t first_wait)
{
    return subject.stop == STOP_IDLE || waits_since(first_wait) > STRETCH_WAITS_MAX;
}

/* Returns false if the window ends first. */
static inline bool run_to(const window *span, uint64_t step)
{
    schedule_run_quietly();
    search.rules.forced = step;
    move_offer offer;
    while (subject.step < step && reach_offer(&offer) && step_on(span, &offer)) {
    }
    stop_where_moves_are();
    return subject.step >= step && goes_on();
}
