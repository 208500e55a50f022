/* --trace: writes a run's stream to a file as it comes, in the format that the file's name tells.
   A trace holds no wall time, so the same run gives the same bytes. */
#pragma once

#include "session/session.h"

typedef struct trace trace;

/* Empties the file at once, so that a run which dies leaves no earlier run's trace there. */
trace *trace_open(const char *path, GError **error);

session_listener trace_message;

/* Completes the file, and says so on standard error if it could not be written. */
bool trace_finish(trace *recorder);

void trace_free(trace *recorder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(trace, trace_free)
