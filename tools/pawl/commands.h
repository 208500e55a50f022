/* The commands, and what they have in common. */
#pragma once

#include "output.h"
#include "trace/trace.h"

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

/* Reports bad input that ends the command, and returns the exit status. */
int command_refuse(const GError *error, bool as_json);

/* Flushes the file, and says so if anything could not be written. */
bool command_is_written(FILE *file, const char *name);

/* The exit status: that one, unless standard output could not be written. */
int command_end(int status);

/* Completes the trace, if there is one, and gives it its name. */
bool command_finish_trace(trace *recorder, const withheld *file, GError **error);
