/* What the outside world does to the firmware, and when. With the firmware and the seed, that is
   all that a run depends on. */
#pragma once

#include "base/error.h"
#include "base/quantity.h"
#include "scenario/scenario.h"

/* The panel's time ends here: later than any scenario, and before the delay that follows it. */
#define INPUTS_HORIZON_US (15000 * QUANTITY_YEAR_US)

typedef struct {
    uint64_t time_us;
    pawl_message_kind kind; /* Of a step. Buttons are worked by their pins. */
    pawl_step step;
    pawl_text text;
} input;

typedef struct {
    GArray *all; /* In order. */
    GStringChunk *texts;
    uint64_t lost_from_us; /* There were too many to keep from this time on. */
} inputs;

inputs inputs_new(void);
void inputs_clear(inputs *given);

/* Copies the text. */
void inputs_add(inputs *given, input next);

/* Adds a step that has just ended, if it is an input. */
void inputs_note_step(inputs *given, const scenario *test, const script_entry *step,
                      uint64_t time_us);

/* Drops all from that time on. */
void inputs_cut(inputs *given, uint64_t time_us);

/* Its step's name in a scenario. */
const char *input_name(const input *one);

/* The latest that drove the pin by that time, or null. */
const input *inputs_on_pin(const inputs *given, unsigned pin, uint64_t time_us);

/* Appends the steps that give these inputs. Their line is 0. */
void inputs_append_steps(const inputs *given, GArray *script);

/* Appends a delay that outlasts the horizon, so that the run stays open for more. */
void inputs_append_open_end(GArray *script);
