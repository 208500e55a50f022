/* A channel delivers each value once and in order, whatever its capacity and element size. */
#include "support.h"

enum { VALUES = 50 };

typedef struct {
    uint64_t number;
    uint8_t bytes[37];
} packet;

static PAWL_CHANNEL(uint8_t, 1) bytes;
static PAWL_CHANNEL(uint32_t, 3) words;
static PAWL_CHANNEL(packet, 2) packets;

PAWL_TASK(producer, {
    uint8_t count;
    packet outgoing;
})
{
    for (; self->count < VALUES; self->count++) {
        PAWL_AWAIT(pawl_channel_send(&bytes, self->count));
    }
    for (self->count = 0; self->count < VALUES; self->count++) {
        PAWL_AWAIT(pawl_channel_send(&words, self->count * 0x01010101U));
    }
    for (self->count = 0; self->count < VALUES; self->count++) {
        self->outgoing = (packet){.number = self->count, .bytes[36] = self->count};
        PAWL_AWAIT(pawl_channel_send_from(&packets, &self->outgoing));
    }
}
PAWL_END

PAWL_TASK(consumer, {
    uint8_t byte;
    uint8_t count; /* Right behind the byte, where too wide a copy would land. */
    uint32_t word;
    packet incoming;
})
{
    for (; self->count < VALUES; self->count++) {
        PAWL_AWAIT(pawl_channel_receive(&bytes, &self->byte));
        PAWL_ASSERT(self->byte == self->count);
    }
    for (self->count = 0; self->count < VALUES; self->count++) {
        PAWL_AWAIT(pawl_channel_receive(&words, &self->word));
        PAWL_ASSERT(self->word == self->count * 0x01010101U);
    }
    PAWL_AWAIT(pawl_channel_receive(&packets, NULL));
    for (self->count = 1; self->count < VALUES; self->count++) {
        PAWL_AWAIT(pawl_channel_receive(&packets, &self->incoming));
        PAWL_ASSERT(self->incoming.number == self->count &&
                    self->incoming.bytes[36] == self->count);
    }
    note('.');
}
PAWL_END

static void try_forms_stop_at_full_and_empty(void)
{
    for (uint32_t value = 1; value <= 4; value++) {
        PAWL_ASSERT(pawl_channel_try_send(&words, value) == (value <= 3));
    }
    uint32_t word = 0;
    for (uint32_t value = 1; value <= 3; value++) {
        PAWL_ASSERT(pawl_channel_try_receive(&words, &word) && word == value);
    }
    PAWL_ASSERT(!pawl_channel_try_receive(&words, &word) && word == 3);
}

int main(void)
{
    /* The consumer is less urgent than the producer, then its equal, then more urgent. */
    for (unsigned priority = 0; priority <= 2; priority++) {
        pawl_spawn(producer, 1);
        pawl_spawn(consumer, priority);
        pawl_run();
        PAWL_ASSERT(noted("."));
    }
    try_forms_stop_at_full_and_empty();
}
