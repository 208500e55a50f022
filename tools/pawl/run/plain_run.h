/* A scenario that is searched must also pass as `pawl run` plays it, limits included. A failure of
   that run is a finding like any other, with a token that replays it. */
#pragma once

#include "explore/explorer.h"

/* Adds to a search that has found nothing. `given` are the command line's settings. */
void plain_run_check(exploration *search, const options *common, const settings *given);

bool plain_run_owns(const token *word);
finding *plain_run_replay(const scenario *test, const token *word, const replay_order *order,
                          GError **error);
