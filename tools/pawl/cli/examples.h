/* The examples that end each `--help`. They work in a project from `pawl new`. */
#pragma once

/* `command` is "pawl", or a name such as "pawl run". Null if it has none. */
const char *examples_of(const char *command);
