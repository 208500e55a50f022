/* Copies of a run, each left paused at an earlier event, so that going back costs little however
   long the run is. */
#pragma once

#include "session/session.h"

enum { CHECKPOINT_EVENTS = 1 << 15 };

/* Whichever comes first: that count of events, or all that is due by that time. */
typedef struct {
    uint64_t events;
    uint64_t time_us;
} goal;

/* A run, and how far it has got. */
typedef struct {
    session *run;
    pawl_message pause; /* The latest. */
    const script_entry *step;
    uint64_t steps_begun;
} progress;

bool progress_has_passed(const progress *at, goal wanted);

GArray *checkpoints_new(void);

/* Keeps a copy of the paused run, if it is at a multiple of CHECKPOINT_EVENTS that has none yet. */
void checkpoints_offer(GArray *kept, const progress *at);

/* Makes a copy of the latest that has not passed the goal, if that is beyond so many events. */
bool checkpoints_restore(const GArray *kept, goal wanted, uint64_t beyond_events, progress *copy);
