/* Words for the events of parts. The caller frees them. */
#pragma once

#include "scenario/scenario.h"

/* The part that an event is about, or null. */
const part *traffic_part(const scenario *test, const pawl_message *event);

/* "write 00, read 19 80", "0x49: no device", "level 1.65 V", "40% at 25 kHz"; or a serial byte.
   Null for any other event. */
char *traffic_describe(const scenario *test, const pawl_message *event);

/* Of the subject and the value of a PAWL_EVENT_FLASH. */
char *traffic_describe_flash(const scenario *test, uint64_t subject, uint64_t place);

/* "the power fails". It is not to be freed. */
const char *traffic_describe_reset(uint64_t cause);
