/* Code that first runs only after many ticks, such as a job for each minute or the wrap of a
   counter of 16 bits. Firmware that counts SysTick's ticks sets no timer that would tell of it. So
   the machine runs far ahead once, which costs little beside a search. */
#pragma once

#include <stdint.h>

/* More than a minute of milliseconds, and than a count of 16 bits holds. */
enum { LATECOMERS_TICKS = 70000 };

/* When such code next runs after that time and after the present; or JOB_UNBOUNDED. Both times are
   the client's. The first call must come at a sleep. */
uint64_t latecomers_next_us(uint64_t after_us);
