#include <pawl/harness/player_link.h>

pawl_link_buffer pawl_outbox;

void pawl_link_flush(void)
{
    if (pawl_outbox.size) {
        pawl_harness_send(pawl_outbox.bytes, pawl_outbox.size);
        pawl_outbox.size = 0;
    }
}

void pawl_link_tell(const pawl_message *message)
{
    if (sizeof pawl_outbox.bytes - pawl_outbox.size < PAWL_MESSAGE_MAX) {
        pawl_link_flush();
    }
    pawl_outbox.size += pawl_message_encode(message, pawl_outbox.bytes + pawl_outbox.size);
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
