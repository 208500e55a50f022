/* Words for the events of parts. The caller frees them. */
#pragma once

#include "scenario/scenario.h"

/* The part that an event is about, or null. */
const part *traffic_part(const scenario *test, const pawl_message *event);

/* "write 00, read 19 80", "0x49: no device", "level 1.65 V", "40% at 25 kHz"; or a serial byte.
   Null for any other event. */
char *traffic_describe(const scenario *test, const pawl_message *event);
