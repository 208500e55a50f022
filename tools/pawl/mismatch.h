/* What a failed step expected, and what it saw. */
#pragma once

#include "session.h"

void mismatch_describe(const session *run, char **expected, char **seen);
