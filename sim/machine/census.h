/* The firmware's tasks at the end of a schedule, beside what all schedules have shown of them. */
#pragma once

#include "tasks.h"
#include "trial.h"

enum { CENSUS_SITES_MAX = 8 };

/* The tasks of one name. Those of a pool may swap their parts, so only their numbers count. */
typedef struct {
    uint32_t name;
    bool returns;
    bool is_restarted;    /* After it has ended, and then waits for good. */
    uint32_t fewest_left; /* Alive at the end of a schedule in which one has ended for good. */
    uint32_t most_waiting;

    /* For rests.c: where one has been found at a schedule's end. */
    bool lingers; /* It has not ended in a trial. */
    uint32_t tried_sites[CENSUS_SITES_MAX];
} task_kind;

typedef struct {
    tasks_entry task;
    task_kind *kind;
    bool is_suspect;   /* It waits with no timer, where fewer do in another schedule. */
    unsigned quarters; /* Of the last trial, in which it has run: a bit for each. */
} census_entry;

/* Sorted by their kinds. */
extern census_entry *census_begin, *census_end;

void census_start(void);

/* Whether this schedule is one to learn from. */
bool census_may_learn(void);

task_kind *census_kind_named(uint32_t name);

/* At a schedule's end, so many of that kind are left, and so many wait. */
void census_learn(task_kind *kind, bool one_has_ended, uint32_t left, uint32_t waiting);

/* Lists the tasks, and learns from them. */
void census_take(bool has_exited);

/* Runs a trial, and notes in which of its quarters each of those tasks runs. */
void census_run_trial(trial_plan plan);
void census_note_run(uint32_t task);
