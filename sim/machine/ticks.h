/* The variables in which firmware counts SysTick's ticks, such as uwTick or xTickCount. They are
   its clock, so they start late when uptime.h's does: by one for each of its milliseconds. So do
   its time stamps and deadlines, or one that begins as a constant would lie weeks behind. */
#pragma once

#include "access.h"

/* At the firmware's start: runs ahead to find them, unless that has been done. */
void ticks_learn(void);

/* SysTick is switched on. */
void ticks_advance(uint64_t by_us);

/* Whether the access reads one, other than to count. */
bool ticks_are_read(const access_record *made);
