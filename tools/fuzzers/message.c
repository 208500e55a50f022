/* A message of the player's protocol survives a round trip, and each of its bits counts. */
#include "fuzz.h"

#include <pawl/harness/protocol.h>

static bool are_equal(const pawl_message *first, const pawl_message *second)
{
    bool equal = first->kind == second->kind &&
                 !memcmp(first->numbers, second->numbers, sizeof first->numbers);
    for (size_t i = 0; i < PAWL_MESSAGE_TEXTS; i++) {
        const pawl_text one = first->texts[i];
        const pawl_text other = second->texts[i];
        equal &= fuzz_is_same(one.bytes, one.length, other.bytes, other.length);
    }
    return equal;
}

/* `place` picks where to cut the message, and a bit to flip. */
static void check_damage(const pawl_message *message, const uint8_t *bytes, size_t size,
                         size_t place)
{
    const size_t index = place / 8 % size;
    pawl_message other;
    g_autofree uint8_t *front = g_memdup2(bytes, index);
    require(pawl_message_decode(&other, front, index) == PAWL_DECODE_INCOMPLETE);

    g_autofree uint8_t *damaged = g_memdup2(bytes, size);
    damaged[index] ^= 1 << place % 8;
    require(pawl_message_decode(&other, damaged, size) != (ptrdiff_t)size ||
            index == 1 /* A zero may be a number or an empty text. */ ||
            !are_equal(message, &other));
}

void fuzz_one(fuzz_input input)
{
    const size_t place = fuzz_take_number(&input, 2);
    pawl_message message;
    const ptrdiff_t size = pawl_message_decode(&message, input.bytes, input.size);
    if (size <= 0) {
        return;
    }
    require((size_t)size <= input.size);

    uint8_t bytes[PAWL_MESSAGE_MAX];
    const size_t written = pawl_message_encode(&message, bytes);
    pawl_message again;
    require(written <= (size_t)size);
    require(pawl_message_decode(&again, bytes, written) == (ptrdiff_t)written);
    require(are_equal(&message, &again));
    check_damage(&message, input.bytes, (size_t)size, place);
}
