/* Firmware that can be taken to any moment. Going on resumes the simulator; going back resumes a
   copy that was left behind, or runs it afresh, as an input does. Nothing here waits for the
   firmware, which may hang. */
#pragma once

#include "../result.h"
#include "checkpoints.h"
#include "history.h"
#include "inputs.h"
#include "snapshot.h"

#define RIG_NO_LIMIT UINT64_MAX

typedef enum {
    RIG_STOPPED, /* There is no run, or it has ended. */
    RIG_PAUSED,
    RIG_MOVING,
    RIG_LOOKING,
    RIG_ENDING,
} rig_phase;

typedef struct {
    const scenario *test;
    const image *built;
    GArray *probes;
    history past;
    inputs given;
    bool is_taken_over; /* The inputs are the user's, and the scenario's steps are gone. */

    /* Where it last came to rest. */
    moment now;
    snapshot state;
    uint64_t next_due_us;
    bool is_at_end;
    result *ending; /* How this future ends, if a run has got that far. */

    /* The run, and where it is going. */
    session_options options;
    scenario played;
    progress live;
    GArray *checkpoints;
    pawl_leave leave; /* The latest. */
    goal wanted;
    int64_t set_out_us; /* By the monotonic clock. */
    snapshot gathered;
    uint64_t steps_known;
    rig_phase phase;
    bool is_under_way;
    bool seeks_poll;
} rig;

/* The test and the image must outlast it. It sets out for time 0. */
rig *rig_new(const scenario *test, const image *built, session_options options);
void rig_free(rig *machine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(rig, rig_free)

/* These set out for a moment, in place of any earlier goal. */
void rig_seek(rig *machine, goal wanted);
void rig_step_event(rig *machine, bool forwards);
void rig_step_poll(rig *machine, bool forwards);

/* Gives up the goal, and stays at `now`. */
void rig_halt(rig *machine);

/* Drops all that follows the input's time, and sets out for that time. */
bool rig_give(rig *machine, input next, GError **error);

/* Drops the user's inputs, and returns to the scenario's own steps at time 0. */
void rig_reset(rig *machine);

/* Works towards the goal, until a time on the monotonic clock at most. */
void rig_work(rig *machine, int64_t deadline_us);
