#include "unit.h"

#include <pawl/harness/protocol.h>

#include <stdlib.h>
#include <string.h>

static char noise[2 * PAWL_TEXT_MAX];
static uint8_t bytes[PAWL_MESSAGE_MAX];

static pawl_message any_message(void)
{
    for (size_t i = 0; i < sizeof noise; i++) {
        noise[i] = (char)unit_below(256);
    }
    pawl_message message = {.kind = unit_below(PAWL_MESSAGE_VERDICT + 1)};
    for (size_t i = 0; i < PAWL_MESSAGE_NUMBERS; i++) {
        message.numbers[i] = unit_below(2) ? unit_any_magnitude() : 0;
    }
    for (size_t i = 0; i < PAWL_MESSAGE_TEXTS; i++) {
        message.texts[i] = (pawl_text){noise + i, unit_below(2) ? unit_below(PAWL_TEXT_MAX) : 0};
    }
    return message;
}

/* From memory of just that size, so that a sanitizer sees a read beyond it. */
static ptrdiff_t decode_alone(const uint8_t *start, size_t size)
{
    uint8_t *copy = memcpy(malloc(size), start, size);
    const ptrdiff_t taken = pawl_message_decode(&(pawl_message){0}, copy, size);
    free(copy);
    return taken;
}

START_TEST(a_message_survives_the_wire)
{
    unit_seed(_i);
    const pawl_message sent = any_message();
    const size_t size = pawl_message_encode(&sent, bytes);
    pawl_message received;
    ck_assert_int_eq(pawl_message_decode(&received, bytes, sizeof bytes), size);
    ck_assert_int_eq(received.kind, sent.kind);
    ck_assert_mem_eq(received.numbers, sent.numbers, sizeof sent.numbers);
    for (size_t i = 0; i < PAWL_MESSAGE_TEXTS; i++) {
        const pawl_text text = received.texts[i];
        ck_assert_uint_eq(text.length, sent.texts[i].length);
        ck_assert(!text.length || !memcmp(text.bytes, sent.texts[i].bytes, text.length));
    }
}
END_TEST

START_TEST(every_prefix_is_incomplete)
{
    unit_seed(_i);
    const pawl_message sent = any_message();
    size_t size = pawl_message_encode(&sent, bytes) - 1;
    while (size && decode_alone(bytes, size) == PAWL_DECODE_INCOMPLETE) {
        size--;
    }
    ck_assert_uint_eq(size, 0);
}
END_TEST

START_TEST(damage_never_takes_more_than_there_is)
{
    unit_seed(_i);
    const pawl_message sent = any_message();
    const size_t size = pawl_message_encode(&sent, bytes);
    for (size_t i = 0; i < size && i < 64; i++) {
        const uint8_t intact = bytes[i];
        bytes[i] = (uint8_t)unit_below(256);
        ck_assert_int_le(decode_alone(bytes, size), size);
        bytes[i] = intact;
    }
}
END_TEST

START_TEST(the_largest_message_just_fits)
{
    pawl_message message = {.kind = PAWL_MESSAGE_VERDICT};
    memset(message.numbers, 0xFF, sizeof message.numbers);
    for (size_t i = 0; i < PAWL_MESSAGE_TEXTS; i++) {
        message.texts[i] = (pawl_text){noise, sizeof noise};
    }
    ck_assert_uint_eq(pawl_message_encode(&message, bytes), PAWL_MESSAGE_MAX);
    ck_assert_int_eq(pawl_message_decode(&message, bytes, sizeof bytes), PAWL_MESSAGE_MAX);
    ck_assert_uint_eq(message.step.pin, UINT64_MAX);
    ck_assert_uint_eq(message.text.length, PAWL_TEXT_MAX);
}
END_TEST

/* Images already built depend on these very bytes. */
START_TEST(the_encoding_is_fixed)
{
    const pawl_message message = {.kind = PAWL_STEP_DELAY, .numbers = {0, 300}, .text = {"ok", 2}};
    static const uint8_t expected[] = {1, 0x12, 0, 0xAC, 0x02, 2, 'o', 'k'};
    ck_assert_uint_eq(pawl_message_encode(&message, bytes), sizeof expected);
    ck_assert_mem_eq(bytes, expected, sizeof expected);
}
END_TEST

static const uint8_t malformed[][13] = {
    {UINT8_MAX},
    {0, PAWL_MESSAGE_NUMBERS + 1},
    {0, (PAWL_MESSAGE_TEXTS + 1) << 4},
    {0, 0x01, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80}, /* Over 64 bits. */
    {0, 0x10, 0x81, 0x08},                                                 /* 1025 bytes of text. */
};

START_TEST(nonsense_is_malformed)
{
    ck_assert_int_eq(decode_alone(malformed[_i], sizeof *malformed), PAWL_DECODE_MALFORMED);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    unit_add_property(tests, a_message_survives_the_wire);
    unit_add_property(tests, every_prefix_is_incomplete);
    unit_add_property(tests, damage_never_takes_more_than_there_is);
    tcase_add_test(tests, the_largest_message_just_fits);
    tcase_add_test(tests, the_encoding_is_fixed);
    unit_add_table(tests, nonsense_is_malformed, malformed);
}
