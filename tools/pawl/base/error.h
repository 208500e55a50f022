/* Bad input and set-up travel as a GError whose message is ready for the user. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { EXIT_PASSED = 0, EXIT_FAILED = 1, EXIT_BAD_INPUT = 2, EXIT_STOPPED = 3 };

#define PAWL_ERROR g_quark_from_static_string("pawl")

#define set_error(error, ...) g_set_error(error, PAWL_ERROR, 0, __VA_ARGS__)

/* The same, and is false. */
#define fail(error, ...) (set_error(error, __VA_ARGS__), false)
