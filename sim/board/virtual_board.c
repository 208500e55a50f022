#include "virtual_board.h"

#include <pawl/harness.h>
#include <pawl/port.h>
#include <pawl/soft_watchdog.h>

pawl_virtual_board pawl_board = {.alarm_us = PAWL_NEVER_US, .console_us = PAWL_NEVER_US};

void pawl_board_start(uint64_t start_us, uint32_t baud)
{
    pawl_board.now_us = start_us;
    pawl_board.transmitter = pawl_transmitter_at(baud);
}

void pawl_harness_pend_pins(void)
{
    pawl_board_raise(PAWL_BOARD_PINS);
}

/* ---- The console ---- */

size_t pawl_board_transmit(const char *bytes, size_t size)
{
    const size_t taken = pawl_transmitter_take(&pawl_board.transmitter, pawl_board.now_us, size);
    if (taken) {
        pawl_board_transmitted(bytes, taken);
    }
    return taken;
}

void pawl_board_note_refusal(void)
{
    pawl_harness_input_polled();
    pawl_board.console_us = pawl_min_us(pawl_board.console_us, pawl_board.transmitter.room_us);
}

bool pawl_port_uart_get(uint8_t *byte)
{
    pawl_harness_input_polled();
    return pawl_console_read(byte);
}

void pawl_harness_serial_arrived(void)
{
    if (pawl_board.awaits_input && pawl_console_has_input()) {
        pawl_board.awaits_input = false;
        pawl_board_raise(PAWL_BOARD_UART_RECEIVE);
    }
}

void pawl_port_uart_listen(pawl_uart_direction direction)
{
    if (direction == PAWL_UART_RECEIVE) {
        pawl_board.awaits_input = true;
        pawl_harness_serial_arrived();
        return;
    }
    if (pawl_transmitter_listen(&pawl_board.transmitter, pawl_board.now_us)) {
        pawl_board_raise(PAWL_BOARD_UART_TRANSMIT);
    }
    pawl_board.console_us = pawl_min_us(pawl_board.console_us, pawl_board.transmitter.interrupt_us);
}

static void serve_console(void)
{
    if (pawl_board.transmitter.interrupt_us <= pawl_board.now_us) {
        pawl_board.transmitter.interrupt_us = PAWL_NEVER_US;
        pawl_board_raise(PAWL_BOARD_UART_TRANSMIT);
    }
    pawl_board.console_us = pawl_board.transmitter.interrupt_us;
}

/* ---- Time ---- */

void pawl_board_ring_alarm(void)
{
    pawl_board.alarm_us = PAWL_NEVER_US;
    pawl_board_raise(PAWL_BOARD_ALARM);
}

/* At any instant the watchdog comes first. The player comes last: after the alarm and the console,
   and after work that ends then. */
bool pawl_board_advance(uint64_t limit_us)
{
    const uint64_t hardware_us = pawl_min_us(pawl_board_due_us(), limit_us);
    const uint64_t next_us = pawl_min_us(hardware_us, pawl_player_due_us);
    if (pawl_soft_watchdog_due_us <= next_us) {
        if (pawl_soft_watchdog_due_us == PAWL_NEVER_US) {
            return false;
        }
        pawl_board.now_us = pawl_soft_watchdog_due_us;
        pawl_soft_watchdog_check();
    }
    pawl_board.now_us = pawl_max_us(pawl_board.now_us, next_us);
    if (pawl_player_due_us < hardware_us) {
        pawl_board_run_player();
        return true;
    }
    if (pawl_board.alarm_us <= next_us) {
        pawl_board_ring_alarm();
    }
    if (pawl_board.console_us <= next_us) {
        serve_console();
    }
    return true;
}
