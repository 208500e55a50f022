/* One pass of the exhaustive search: depth first, within a bound on interruptions. */
#pragma once

#include "schedule.h"
#include "seen.h"

typedef struct {
    uint64_t bound; /* On interruptions. */
    unsigned depth_bound;
    uint64_t lessons;
    uint64_t stops, stops_bound;
    bool is_shared;
    bool is_sharded;
    bool has_cycle; /* Some schedule has come back to a state of its own. */
} pass_state;

extern pass_state pass;

/* The most moves that branch in one schedule. */
enum { PASS_DEPTH_MAX = 8000 };

typedef enum { PASS_SOUND, PASS_SURPRISED, PASS_BROKEN_OFF } pass_outcome;

/* A pass is sound if nothing that it learnt about sharing would have added a stop to it. */
pass_outcome pass_run(void);

/* Runs passes until one is sound, within the stops that are left. Returns whether one was. */
bool pass_until_sound(void);

/* The last pass has completed the search: tells the job which bounds cut it. */
void pass_conclude(void);

/* Code that runs on with nothing to disturb it. If it comes to a state twice, it is in a loop that
   waits. Runs are numbered from 1, in the order in which they begin. */
typedef struct undisturbed_run {
    uint32_t number;
    const struct undisturbed_run *outer; /* The one that this branches from. */
    size_t schedule_length;
    uint64_t waits;
    uint64_t stops;
    unsigned quiet_looks;
} undisturbed_run;

static inline bool pass_goes_on(void)
{
    return search_goes_on() && pass.lessons == search.shared->lessons &&
           ++pass.stops <= pass.stops_bound && !(pass.is_shared && seen_is_cramped());
}

/* ---- What a pass is made of ---- */

/* Searches all that follows from the subject's present stop. */
void pass_follow(void);

/* The same for this shard's or this worker's part of it. */
void pass_follow_part(void);

undisturbed_run pass_new_run(const undisturbed_run *outer);

/* Returns false if the schedule is over. */
bool pass_reach_offer(undisturbed_run *run, move_offer *offer);

/* Whether there are moves beside the plainest, and the bounds allow them. */
bool pass_can_afford(const move_offer *offer, unsigned depth);

/* Follows the moves from `first` up to `end`, and comes back. `run` is null on a trunk. */
void pass_branch(const move_offer *offer, uint32_t first, uint32_t end, const undisturbed_run *run,
                 unsigned depth);

/* Before branching at every turn of a long loop, sees whether it ends. */
void pass_scout_if_long(undisturbed_run *run);
