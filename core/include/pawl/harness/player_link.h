/* The player's end of the link. The client speaks only when asked, so the link needs no flow
   control and its latency cannot change a verdict. */
#pragma once

#include <pawl/harness/harness.h>

PAWL_BEGIN_DECLS

/* What is told and not yet sent. It is no part of the firmware's state. */
typedef struct {
    size_t size;
    uint8_t bytes[2 * PAWL_MESSAGE_MAX];
} pawl_link_buffer;

extern pawl_link_buffer pawl_outbox;

/* From the firmware's clock to the client's, which starts at main. */
uint64_t pawl_client_time(uint64_t time_us);

void pawl_tell_event(pawl_message_kind kind, const pawl_event *event);

void pawl_link_flush(void);

/* Returns the size of the reply. */
size_t pawl_link_ask(const pawl_message *question, uint8_t reply[PAWL_REPLY_MAX]);

PAWL_END_DECLS
