/* A delay that polls SysTick or the cycle counter turns once for each microsecond, and its turns
   differ in nothing but the time. So like a sleep, it is interrupted at some moments and not all.
 */
#pragma once

#include <stdbool.h>

void delays_start(void);

/* machine_read_clock, for those two. */
void delays_read_clock(void);

/* At a point: whether it is to be passed over, as the last turn had the same one. */
bool delays_skip_point(void);

/* Whether the last turn had the present point too. A stall there adds nothing, as time passes
   anyway. */
bool delays_repeat_point(void);
