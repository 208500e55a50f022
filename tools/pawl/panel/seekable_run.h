/* Firmware that can be taken to any moment. Going on resumes the simulator; going back resumes a
   copy that was left behind, or runs it afresh, as an input does. Nothing here waits for the
   firmware, which may hang. */
#pragma once

#include "checkpoints.h"
#include "history.h"
#include "inputs.h"
#include "report/result.h"
#include "snapshot.h"

#define SEEKABLE_NO_LIMIT UINT64_MAX

typedef enum {
    SEEKABLE_STOPPED, /* There is no run, or it has ended. */
    SEEKABLE_PAUSED,
    SEEKABLE_MOVING,
    SEEKABLE_LOOKING,
    SEEKABLE_ENDING,
} seekable_phase;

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
    pawl_pause_condition pause_at; /* The latest. */
    goal wanted;
    int64_t set_out_us; /* By the monotonic clock. */
    snapshot gathered;
    uint64_t steps_known;
    seekable_phase phase;
    bool is_under_way;
    bool seeks_poll;
} seekable_run;

/* The test and the image must outlast it. It sets out for time 0. */
seekable_run *seekable_new(const scenario *test, const image *built, session_options options);
void seekable_free(seekable_run *machine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(seekable_run, seekable_free)

/* These set out for a moment, in place of any earlier goal. */
void seekable_seek(seekable_run *machine, goal wanted);
void seekable_step_event(seekable_run *machine, bool forwards);
void seekable_step_poll(seekable_run *machine, bool forwards);

/* Gives up the goal, and stays at `now`. */
void seekable_halt(seekable_run *machine);

/* Drops all that follows the input's time, and sets out for that time. */
bool seekable_give(seekable_run *machine, input next, GError **error);

/* Drops the user's inputs, and returns to the scenario's own steps at time 0. */
void seekable_reset(seekable_run *machine);

/* Works towards the goal, until a time on the monotonic clock at most. */
void seekable_work(seekable_run *machine, int64_t deadline_us);
