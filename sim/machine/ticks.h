/* The variables in which firmware counts SysTick's ticks, such as uwTick or xTickCount. They are
   its clock, so they start late when uptime.h's does: by one for each of its milliseconds. */
#pragma once

#include "access.h"

/* At the firmware's start: runs ahead to find them, unless that has been done. */
void ticks_learn(void);

/* Just before start-up reads one, as a kernel does to start a timer; or UINT64_MAX. Firmware on
   Pawl's core can read its clock at once. */
uint64_t ticks_first_reading_step(void);

/* At that step, and as SysTick is switched on. A deadline moves only the first time, as one that
   has wrapped looks as if it had not moved. */
void ticks_advance(uint64_t by_us, bool is_first);

/* Unless it holds a time that is late already. */
void ticks_advance_word(uint32_t address, uint32_t by);

/* Whether the access reads one, other than to count. */
bool ticks_are_read(const access_record *made);
