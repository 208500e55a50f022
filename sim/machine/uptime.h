/* The firmware's clock, which counts from its last start while the board's runs on. */
#pragma once

#include "access.h"

void uptime_start(void);

/* The firmware's clock reads so much more from now on. */
void uptime_add(uint64_t by_us);

/* At LOOK_FOR_TICKS. */
void uptime_look(void);

/* It starts again from 0. */
void uptime_reset(void);

/* The firmware is about to read it. */
void uptime_note_reading(void);

/* The same for the firmware's counts of ticks: see ticks.h. */
void uptime_note_access(const access_record *made);
void uptime_note_tick_start(void);
