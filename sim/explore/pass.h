/* One pass of the exhaustive search: depth first, within a bound on interruptions. */
#pragma once

#include "search.h"
#include "seen.h"

typedef struct {
    uint64_t bound; /* On interruptions. */
    unsigned depth_bound;
    uint64_t lessons;
    uint64_t stops, stops_bound;
    bool is_shared;
    bool is_sharded;
    bool has_cycle; /* Some schedule has come back to a state of its own. */
} pawl_pass_state;

extern pawl_pass_state pawl_pass;

/* A run of code that nothing disturbs. If it comes to a state twice, it is a loop that waits. */
typedef struct pawl_stretch {
    uint32_t name;
    const struct pawl_stretch *outer; /* The one that this branches from. */
    size_t schedule_length;
    uint64_t waits;
    uint64_t stops;
    uint64_t quiet_steps;
    unsigned looks_left;
} pawl_stretch;

static inline bool pawl_pass_goes_on(void)
{
    return pawl_search_goes_on() && pawl_pass.lessons == pawl_search.news->lessons &&
           ++pawl_pass.stops <= pawl_pass.stops_bound &&
           !(pawl_pass.is_shared && pawl_seen_is_cramped());
}

/* Searches all that follows from the machine's present stop. */
void pawl_pass_follow(void);

/* The same for this shard's or this worker's part of it. */
void pawl_pass_follow_part(void);

/* ---- What both are made of ---- */

pawl_stretch pawl_pass_new_stretch(const pawl_stretch *outer);

/* Returns false if the schedule is over. */
bool pawl_pass_reach_offer(pawl_stretch *run, pawl_offer *offer);

/* Whether there are moves beside the plainest, and the bounds allow them. */
bool pawl_pass_can_afford(const pawl_offer *offer, unsigned depth);

/* Follows the moves from `first` up to `end`, and comes back. `run` is null on a trunk. */
void pawl_pass_branch(const pawl_offer *offer, uint32_t first, uint32_t end,
                      const pawl_stretch *run, unsigned depth);

/* Before branching at every turn of a long loop, sees whether it ends. */
void pawl_pass_scout_if_long(pawl_stretch *run);
