/* What a failed step expected, and what it saw. */
#pragma once

#include "session/session.h"

void mismatch_describe(const session *run, char **expected, char **seen);

/* Adds a line if a step has failed by itself on a pin that is not in use, as that is often a slip.
 */
void mismatch_append_hint(GString *report, const session *run);
