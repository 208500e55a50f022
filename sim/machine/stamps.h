/* Time stamps and deadlines: words that keep their distance from the firmware's count of ticks or
   milliseconds. They start as late as that, or one that begins as a constant would lie weeks
   behind. */
#pragma once

#include "access.h"

/* While the firmware runs ahead. */
void stamps_note_access(const access_record *made);

/* Then, with how long one count takes. */
void stamps_conclude(uint64_t count_us);

/* Each, once. */
void stamps_advance(uint32_t by);
