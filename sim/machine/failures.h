/* How firmware fails that cannot say so to the machine. Its own code for that mostly loops for
   ever, and with a tick that would look like any other wait. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Marks the functions that mean failure. */
void failures_start(void);

/* At CPU_LOOK. */
void failures_look(void);
