/* Turns the steps that people write into the few that the player knows. */
#pragma once

#include "scenario.h"

/* Fills the scenario's script. Its parts must have been read. */
void steps_read(scenario *test, document *doc, node *list);
