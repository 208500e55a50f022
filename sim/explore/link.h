/* The player's link. While schedules are searched it ends in this process, and not in `pawl`. */
#pragma once

#include <pawl/protocol.h>

/* Whether the firmware's messages go to `pawl`, as they do before main. */
extern bool pawl_link_is_through;

/* Tells the watchdog that no code without hooks is stuck, and `pawl` that the process lives. */
void pawl_link_keep_alive(void);

/* Sends a verdict of the explorer's own, and ends the process. */
_Noreturn void pawl_link_conclude(pawl_verdict outcome, const char *text);
