/* Times a firing or a stimulus so that what follows from it meets the stretches of a window. */
#pragma once

#include "sweep.h"

typedef struct {
    uint64_t first_step;
    uint64_t sleep_step; /* Of the sleep before it; or 0. */
    uint64_t sleep_us;   /* When that began. */
    uint64_t time_us;
    unsigned first_urgent_site;
    unsigned first_place; /* In the survey's. */
    bool takes_time;
    bool is_picked;
    bool is_late;   /* It begins behind `due_us`. */
    bool is_beyond; /* The scenario would be over by then. */
} stretch;

/* At which code runs. A stretch has several if time passes in it, as for a write to flash. */
typedef struct {
    uint64_t time_us;
    unsigned stretch;
} instant;

typedef struct {
    GArray *stretches;
    GArray *places;       /* Of each stretch in turn, each once. */
    GArray *urgent_sites; /* Likewise, of code that can preempt other code. */
    GArray *instants;
    GArray *trains;    /* See sweep_phases.h. */
    GHashTable *sites; /* All that it has met. */
    uint64_t work;     /* That it has taken. */
} survey;

/* See sweep_sequel.h. The first so many leads are of code that runs only with the stimulus. Other
   code may merely have been put off by it. */
typedef struct {
    GArray *leads_us;
    unsigned own_count;
} sequel;

/* Runs on, and sweeps what then runs of that stretch with whatever is about to arrive. */
void aim_sweep_at(const window *aimed, const stretch *aim, uint64_t time_us);

/* At the window's start, with its stimulus loose. Without one, it has no sequel. */
void aim_timers(const window *span, const survey *map, sequel later);

/* The same, so that a slow erase that follows holds up each stretch for as long as it can. */
void aim_delays(const window *span, const survey *map);

/* At its start too, while the stimulus is still behind its range of delays. */
void aim_range(const window *span, const survey *map);
