/* A step of a scenario, described once. Its parser's keys, its part of the schema and the report
   of its failure all come from this. To add a step, add a row to the table of its subject,
   and run `pawl schema >tools/scenario.schema.json`. */
#pragma once

#include "part.h"
#include "script.h"

typedef struct step_reader step_reader;

/* What the player saw when a step failed, with the words that most descriptions need. */
typedef struct {
    const pawl_step *step;
    const part *part; /* Or null. */
    pawl_text text;   /* The step's own. */
    bool timed_out;
    uint64_t seen;
    uint64_t seen_us;
    const char *pin;
    const char *level;
    const char *seen_level;
    const char *duration;
    const char *seen_time;
    const char *seen_task;
    const char *seen_output; /* The end of the output from the offset `seen` on, quoted; or null. */
    const char *seen_transfer; /* The part's latest, in words; or null. */
    char *expected_text;       /* A description sets these two. */
    char *seen_text;
} step_mismatch;

/* One of the player's steps, and how its failure reads. */
typedef struct {
    pawl_message_kind kind;
    void (*describe)(step_mismatch *it);
} step_wording;

typedef struct {
    const char *name;
    const char *summary;
    value_type takes;

    /* Turns the step into the player's. Its keys have been checked. */
    void (*parse)(step_reader *reader, const fields *given);

    /* For the player's step that this one brings in. Sugar over other steps leaves it out, and its
       failures read as theirs do. */
    step_wording mismatch;
} step_descriptor;

/* The tables, by subject. Each ends with a row without a name. */
extern const step_descriptor input_steps[], pin_steps[], task_steps[], serial_steps[], part_steps[],
    reset_steps[];
