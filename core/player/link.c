#include "link.h"

#include <pawl/harness.h>

static struct {
    size_t size;
    uint8_t bytes[2 * PAWL_MESSAGE_MAX];
} outbox;

void pawl_link_flush(void)
{
    if (outbox.size) {
        pawl_harness_send(outbox.bytes, outbox.size);
        outbox.size = 0;
    }
}

void pawl_link_tell(const pawl_message *message)
{
    if (sizeof outbox.bytes - outbox.size < PAWL_MESSAGE_MAX) {
        pawl_link_flush();
    }
    outbox.size += pawl_message_encode(message, outbox.bytes + outbox.size);
}

size_t pawl_link_ask(const pawl_message *question, uint8_t reply[PAWL_REPLY_MAX])
{
    pawl_link_tell(question);
    pawl_link_flush();

    uint8_t header[2];
    pawl_harness_receive(header, sizeof header);
    const size_t size = header[0] | (size_t)header[1] << 8;
    if (size > PAWL_REPLY_MAX) {
        pawl_player_refuse("the client's reply is too long");
    }
    pawl_harness_receive(reply, size);
    return size;
}

pawl_text pawl_text_of(const char *string)
{
    return (pawl_text){string, string ? __builtin_strlen(string) : 0};
}
