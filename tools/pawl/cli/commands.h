/* The commands, and what they have in common. */
#pragma once

#include "base/output.h"
#include "report/trace/trace.h"

#include <stdio.h>

/* Each takes its own name and what follows it, and returns the exit status. */
int command_new(char **arguments);
int command_run(char **arguments);
int command_drive(char **arguments);
int command_list(char **arguments);
int command_explore(char **arguments);
int command_replay(char **arguments);
int command_panel(char **arguments);
int command_flash(char **arguments);
int command_targets(char **arguments);
int command_schema(char **arguments);

/* Reports bad input that ends the command, and returns the exit status. */
int command_refuse(const GError *error, bool as_json);

/* The exit status: that one, unless standard output could not be written. */
int command_end(int status);

/* Completes the trace, if there is one, and gives it its name. */
bool command_finish_trace(trace *recorder, const withheld *file, GError **error);
