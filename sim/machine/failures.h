/* How firmware fails that cannot say so to the machine. Its own code for that mostly loops for
   ever, and with a tick that would look like any other wait. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Marks the functions that mean failure. */
void failures_start(void);

/* At CPU_LOOK. */
void failures_look(void);

/* Before that exception is entered. */
void failures_check_handler(unsigned vector);

/* The firmware waits. It fails if that is where nothing can ever make it go on. */
void failures_check_wait(void);

/* Whether the code there is in a loop that neither sleeps nor looks at anything. */
bool failures_is_empty_loop(uint32_t address);

/* Whether that exception's vector leads to anything but a default handler. */
bool failures_has_handler(unsigned vector);
