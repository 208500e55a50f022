#include "unit.h"

#include <pawl/harness/transmitter.h>

START_TEST(takes_33_bytes_and_then_one_for_each_that_is_sent)
{
    pawl_transmitter uart = pawl_transmitter_at(115200);
    ck_assert_uint_eq(pawl_transmitter_take(&uart, 1000, 32), 32);
    ck_assert_uint_eq(uart.room_us, 0);
    ck_assert_uint_eq(pawl_transmitter_take(&uart, 1000, 100), 1);
    ck_assert_uint_eq(uart.room_us, 1087);
    ck_assert_uint_eq(pawl_transmitter_take(&uart, 1086, 100), 0);
    ck_assert_uint_eq(pawl_transmitter_take(&uart, 1087, 100), 1);
    ck_assert_uint_eq(pawl_transmitter_take(&uart, UINT64_MAX / 2, 100), 33);
}
END_TEST

START_TEST(interrupts_at_once_or_when_half_the_fifo_is_free)
{
    pawl_transmitter uart = pawl_transmitter_at(100000);
    pawl_transmitter_take(&uart, 0, 32);
    ck_assert(pawl_transmitter_listen(&uart, 0));
    pawl_transmitter_take(&uart, 0, 1);
    ck_assert(!pawl_transmitter_listen(&uart, 99));
    ck_assert_uint_eq(uart.interrupt_us, 1600);
    pawl_transmitter_take(&uart, 500, 2);
    ck_assert_uint_eq(uart.interrupt_us, 1800);
    ck_assert(pawl_transmitter_listen(&uart, 500));
    ck_assert_uint_eq(uart.interrupt_us, PAWL_NEVER_US);
}
END_TEST

START_TEST(a_lifted_pace_takes_everything)
{
    pawl_transmitter uart = pawl_transmitter_at(0);
    ck_assert_uint_eq(pawl_transmitter_take(&uart, 0, SIZE_MAX), SIZE_MAX);
    ck_assert(pawl_transmitter_listen(&uart, 0));
}
END_TEST

START_TEST(a_writer_that_keeps_up_gets_exactly_the_rate)
{
    unit_seed(_i);
    const uint32_t baud = 50 + (uint32_t)(unit_any_magnitude() % 100000000);
    pawl_transmitter uart = pawl_transmitter_at(baud);
    uint64_t taken = 0;
    for (uint64_t now_us = 0; taken < 2000;) {
        taken += pawl_transmitter_take(&uart, now_us, SIZE_MAX);
        ck_assert_uint_eq(taken, 33 + now_us * baud / 10000000);
        ck_assert_uint_eq(pawl_transmitter_take(&uart, uart.room_us - 1, 1), 0);
        now_us = uart.room_us + unit_below(200000000 / baud);
    }
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, takes_33_bytes_and_then_one_for_each_that_is_sent);
    tcase_add_test(tests, interrupts_at_once_or_when_half_the_fifo_is_free);
    tcase_add_test(tests, a_lifted_pace_takes_everything);
    unit_add_property(tests, a_writer_that_keeps_up_gets_exactly_the_rate);
}
