/* The state of a paused run, as it answers for itself. */
#pragma once

#include "probes.h"
#include "session/session.h"

typedef struct {
    GArray *tasks;  /* Of LIVE_TASK messages, whose texts end in a null byte. */
    GArray *calls;  /* Of LIVE_CALL messages, in the order of their tasks. */
    GArray *timers; /* Of TIMER messages, the earliest first. */
    GArray *words;  /* A uint64_t for each probe. */
    GStringChunk *texts;
    GString *output;      /* The end of the serial output. */
    uint64_t output_size; /* Of all of it. */
    unsigned step_line;   /* Of the scenario's step in hand; 0 if it has none left. */
    pawl_activity activity;
    bool is_known; /* Until the run first answers, all is empty. */
} snapshot;

snapshot snapshot_new(void);
void snapshot_clear(snapshot *state);

/* Replies to a PAUSED with the questions. Add the messages that follow, and finish at the next. */
void snapshot_begin(snapshot *state, session *run, const GArray *probes);
void snapshot_add(snapshot *state, const pawl_message *message);
void snapshot_finish(snapshot *state, const session *run, const pawl_message *paused);

/* The task at that address, or null. */
const pawl_message *snapshot_task_at(const snapshot *state, uint64_t address);
