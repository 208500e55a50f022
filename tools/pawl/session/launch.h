/* The processes behind a running target: the firmware itself or its emulator, and a debugger. None
   outlives `pawl`. */
#pragma once

#include "debuginfo/image.h"

typedef struct {
    GPid target; /* 0 once it is reaped. */
    GPid debugger;
    bool is_debugged;
    int to_target;
    int from_target;
    GArray *descriptors; /* All that are open here. */
} launch;

typedef struct {
    const char *const *debugger_commands; /* Null to run without a debugger. */
    const GPtrArray *declarations;        /* The firmware's; or null. */
    int job_file;                         /* For a search or a replay; or else 0. */
} launch_options;

/* The debugger's commands for a plain run. */
extern const char *const launch_stop_in_main[];

/* Clear it even if this fails. With commands, gdb runs those, starts the firmware and takes the
   terminal. */
bool launch_start(launch *processes, const image *built, const launch_options *options,
                  GError **error);

/* Gives the simulator the socket for a FORK that it was asked for. Clear the copy even if this
   fails. */
bool launch_fork(const launch *original, launch *copy);

/* What cannot be sent shows as the link's end. */
void launch_send(const launch *processes, const void *bytes, size_t size);

/* Waits until the user has left the debugger, ends the target and returns its wait status. */
int launch_end(launch *processes);

void launch_clear(launch *processes);
