#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    gboolean is_terminal;
    int duration_ms;  /* At the terminal; 0 for no end. */
    int gdb_listener; /* A socket, or 0. */
} cable_options;

/* Takes PIN=0|1|z@MS. */
bool cable_plan_pin_change(const char *text, GError **error);

_Noreturn void cable_run(const char *path, const cable_options *options);

/* The model cannot go on. */
_Noreturn void cable_halt(const char *reason);
