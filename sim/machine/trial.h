/* A look into the future of a schedule that has ended: the firmware runs on with nothing more from
   outside, unseen, and is then taken back. */
#pragma once

#include "access.h"

typedef enum {
    TRIAL_SETTLED,   /* What it waited for has come. */
    TRIAL_RUNS_ON,   /* For all of its length. */
    TRIAL_STANDS,    /* Nothing will ever happen again. */
    TRIAL_UNDECIDED, /* The firmware has ended or failed, or computes on and on. */
} trial_outcome;

enum { TRIAL_QUARTERS = 4 };

typedef struct {
    uint64_t waits; /* Its length, unless the waits take very much code. */

    /* Optional. At each stop; it returns true to end the trial. */
    bool (*is_settled)(void);

    /* Optional. Before the firmware is taken back. */
    void (*conclude)(trial_outcome outcome);

    /* Optional. It stands in for access_observer, and hears all accesses. */
    void (*observer)(const access_record *made);

    bool plays_steps; /* For a schedule that has yet to begin. */

    /* Code that runs on without a sleep lets time pass. Unlike a search, a replay does not know
       which loops are endless, so this is for what both must learn alike. */
    bool takes_code_for_waits;
} trial_plan;

void trial_run(const trial_plan *plan);

/* In which quarter of its length the trial is, from 0. */
unsigned trial_quarter(void);
