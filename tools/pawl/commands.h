/* Each takes its own name and what follows it, and returns the exit status. */
#pragma once

int command_run(char **arguments);
