/* What holds for all that is read from YAML. */
#pragma once

#include "fuzz.h"

#include "scenario/scenario.h"

/* The player can take the steps as they are, and gets just those. */
void require_playable(const GArray *script);

/* It is one line of text that is safe in a terminal. */
void require_plain(const GError *error);
