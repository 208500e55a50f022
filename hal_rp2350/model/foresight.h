#pragma once

#include <stdint.h>

/* If the CPU stands before a store that sets an alarm: when that would ring. Or else NEVER. */
uint64_t foresight_alarm_ps(void);
