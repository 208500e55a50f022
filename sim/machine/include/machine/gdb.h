/* A server for gdb's remote protocol: registers, memory, breakpoints and steps. Time stands still
   while gdb has the core. Until gdb is attached, and in a run that is not live, these do nothing.
 */
#pragma once

/* The socket on which it is to listen. */
void gdb_expect(int listener);

/* Waits for gdb, if one is expected, and gives it the core. */
void gdb_attach(void);

/* At CPU_LOOK. */
void gdb_look(void);

/* Both give gdb the core, with a word on why. */
void gdb_stop_at_interruption(void);
void gdb_stop_at_failure(const char *message);

void gdb_tell_end(void);
