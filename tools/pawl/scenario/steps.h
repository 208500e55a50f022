/* Turns the steps that people write into the few that the player knows. */
#pragma once

#include "scenario.h"
#include "step.h"

extern const value_type steps_type;

/* Every step in turn, and then null. */
const step_descriptor *steps_at(size_t index);

/* How a failure of one of the player's steps reads; null if no step says. */
const step_wording *steps_wording_of(pawl_message_kind kind);

/* Fills the scenario's script. Its parts must have been read. */
void steps_read(scenario *test, document *doc, node *list);
