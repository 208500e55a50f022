/* The player's end of the link. The client speaks only when asked, so the link needs no flow
   control and its latency cannot change a verdict. */
#pragma once

#include <pawl/harness.h>

/* What is told and not yet sent. It is no part of the firmware's state. */
typedef struct {
    size_t size;
    uint8_t bytes[2 * PAWL_MESSAGE_MAX];
} pawl_link_buffer;

extern pawl_link_buffer pawl_outbox;

void pawl_link_flush(void);

/* Returns the size of the reply. */
size_t pawl_link_ask(const pawl_message *question, uint8_t reply[PAWL_REPLY_MAX]);
