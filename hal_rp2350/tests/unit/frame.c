#include "link/frame.h"
#include "unit.h"

#include <glib.h>

static void append(uint8_t byte, void *line)
{
    g_byte_array_append(line, &byte, 1);
}

static GByteArray *random_frame(uint8_t number, size_t size)
{
    uint8_t payload[PAWL_FRAME_PAYLOAD_MAX + 1];
    for (size_t i = 0; i < size; i++) {
        payload[i] = (uint8_t)unit_below(256);
    }
    GByteArray *line = g_byte_array_new();
    pawl_frame_write(PAWL_FRAME_DATA, number, payload, size, append, line);
    return line;
}

/* The reader's first word on the line. */
static pawl_frame_kind read_line(pawl_frame_reader *reader, const GByteArray *line)
{
    pawl_frame_kind kind = PAWL_FRAME_INCOMPLETE;
    for (unsigned i = 0; i < line->len && kind == PAWL_FRAME_INCOMPLETE; i++) {
        kind = pawl_frame_read(reader, line->data[i]);
    }
    return kind;
}

START_TEST(frames_survive_as_their_numbers_wrap)
{
    pawl_frame_reader reader = {0};
    for (unsigned number = 0; number < 300; number++) {
        const size_t size = number ? unit_below(100) : PAWL_FRAME_PAYLOAD_MAX;
        g_autoptr(GByteArray) line = random_frame((uint8_t)number, size);
        ck_assert_int_eq(read_line(&reader, line), PAWL_FRAME_DATA);
        ck_assert_uint_eq(reader.size, size);
        ck_assert_mem_eq(reader.payload, line->data + PAWL_FRAME_HEADER, size);
    }
}
END_TEST

START_TEST(every_flipped_bit_is_damage_and_never_a_wait)
{
    unit_seed(_i);
    g_autoptr(GByteArray) line = random_frame(0, unit_below(40));
    for (unsigned bit = 0; bit < 8 * line->len; bit++) {
        line->data[bit / 8] ^= 1U << bit % 8;
        ck_assert_int_eq(read_line(&(pawl_frame_reader){0}, line), PAWL_FRAME_DAMAGED);
        line->data[bit / 8] ^= 1U << bit % 8;
    }
}
END_TEST

START_TEST(a_lost_or_repeated_frame_is_damage)
{
    g_autoptr(GByteArray) first = random_frame(0, 10);
    g_autoptr(GByteArray) second = random_frame(1, 10);
    ck_assert_int_eq(read_line(&(pawl_frame_reader){0}, second), PAWL_FRAME_DAMAGED);
    pawl_frame_reader reader = {0};
    ck_assert_int_eq(read_line(&reader, first), PAWL_FRAME_DATA);
    ck_assert_int_eq(read_line(&reader, first), PAWL_FRAME_DAMAGED);
}
END_TEST

START_TEST(a_frame_too_long_for_the_reader_is_damage)
{
    g_autoptr(GByteArray) line = random_frame(0, PAWL_FRAME_PAYLOAD_MAX + 1);
    ck_assert_int_eq(read_line(&(pawl_frame_reader){0}, line), PAWL_FRAME_DAMAGED);
}
END_TEST

/* The last four bytes are what zlib's crc32 gives for the others. */
START_TEST(the_encoding_is_fixed)
{
    static const char expected[] = "\xF5\x02\x07\x04\x00\xF4\x50\x61\x77\x6C\x4D\xB0\x45\xDE";
    g_autoptr(GByteArray) line = g_byte_array_new();
    pawl_frame_write(PAWL_FRAME_DATA, 7, "Pawl", 4, append, line);
    ck_assert_uint_eq(line->len, sizeof expected - 1);
    ck_assert_mem_eq(line->data, expected, line->len);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, frames_survive_as_their_numbers_wrap);
    unit_add_property(tests, every_flipped_bit_is_damage_and_never_a_wait);
    tcase_add_test(tests, a_lost_or_repeated_frame_is_damage);
    tcase_add_test(tests, a_frame_too_long_for_the_reader_is_damage);
    tcase_add_test(tests, the_encoding_is_fixed);
}
