#include "../include/pawl_virtual_board.h"

#include <pawl/harness/soft_io.h>
#include <pawl/harness/soft_watchdog.h>
#include <pawl/port/port.h>

pawl_virtual_board pawl_virtual = {
    .alarm_us = PAWL_NEVER_US, .devices_us = PAWL_NEVER_US, .io_us = PAWL_NEVER_US};

void pawl_virtual_start(uint64_t start_us, uint32_t baud)
{
    pawl_virtual.now_us = start_us;
    pawl_virtual.transmitter = pawl_transmitter_at(baud);
}

void pawl_harness_pend_pins(void)
{
    pawl_virtual_raise(PAWL_VIRTUAL_PINS);
}

void pawl_harness_pend_io(void)
{
    pawl_virtual_raise(PAWL_VIRTUAL_IO);
}

void pawl_harness_serve_parts_by(uint64_t time_us)
{
    pawl_virtual.io_us = pawl_min_us(pawl_virtual.io_us, time_us);
    pawl_virtual.devices_us = pawl_min_us(pawl_virtual.devices_us, time_us);
}

/* ---- The console ---- */

size_t pawl_virtual_transmit(const char *bytes, size_t size)
{
    const size_t taken =
        pawl_transmitter_take(&pawl_virtual.transmitter, pawl_virtual.now_us, size);
    if (taken) {
        pawl_virtual_transmitted(bytes, taken);
    }
    return taken;
}

void pawl_virtual_note_refusal(void)
{
    pawl_harness_input_polled();
    pawl_virtual.devices_us =
        pawl_min_us(pawl_virtual.devices_us, pawl_virtual.transmitter.room_us);
}

bool pawl_port_uart_get(uint8_t *byte)
{
    pawl_harness_input_polled();
    return pawl_console_read(byte);
}

void pawl_harness_serial_arrived(void)
{
    if (pawl_virtual.awaits_input && pawl_console_has_input()) {
        pawl_virtual.awaits_input = false;
        pawl_virtual_raise(PAWL_VIRTUAL_UART_RECEIVE);
    }
}

void pawl_port_uart_listen(pawl_uart_direction direction)
{
    if (direction == PAWL_UART_RECEIVE) {
        pawl_virtual.awaits_input = true;
        pawl_harness_serial_arrived();
        return;
    }
    if (pawl_transmitter_listen(&pawl_virtual.transmitter, pawl_virtual.now_us)) {
        pawl_virtual_raise(PAWL_VIRTUAL_UART_TRANSMIT);
    }
    pawl_virtual.devices_us =
        pawl_min_us(pawl_virtual.devices_us, pawl_virtual.transmitter.interrupt_us);
}

/* ---- Time ---- */

static void serve_devices(void)
{
    if (pawl_virtual.transmitter.interrupt_us <= pawl_virtual.now_us) {
        pawl_virtual.transmitter.interrupt_us = PAWL_NEVER_US;
        pawl_virtual_raise(PAWL_VIRTUAL_UART_TRANSMIT);
    }
    if (pawl_virtual.io_us <= pawl_virtual.now_us) {
        pawl_virtual.io_us = PAWL_NEVER_US;
        pawl_harness_serve_parts_by(pawl_virtual_serve_io());
    }
    pawl_virtual.devices_us =
        pawl_min_us(pawl_virtual.transmitter.interrupt_us, pawl_virtual.io_us);
}

void pawl_virtual_ring_alarm(void)
{
    pawl_virtual.alarm_us = PAWL_NEVER_US;
    pawl_virtual_raise(PAWL_VIRTUAL_ALARM);
}

/* At any instant the watchdog comes first. The player comes last: after the alarm and the devices,
   and after work that ends then. */
bool pawl_virtual_advance(uint64_t limit_us)
{
    const uint64_t hardware_us = pawl_min_us(pawl_virtual_due_us(), limit_us);
    const uint64_t next_us = pawl_min_us(hardware_us, pawl_player_due_us);
    if (pawl_soft_watchdog_due_us <= next_us) {
        if (pawl_soft_watchdog_due_us == PAWL_NEVER_US) {
            return false;
        }
        pawl_virtual.now_us = pawl_soft_watchdog_due_us;
        pawl_soft_watchdog_check();
    }
    pawl_virtual.now_us = pawl_max_us(pawl_virtual.now_us, next_us);
    if (pawl_player_due_us < hardware_us) {
        pawl_virtual_run_player();
        return true;
    }
    if (pawl_virtual.alarm_us <= next_us) {
        pawl_virtual_ring_alarm();
    }
    if (pawl_virtual.devices_us <= next_us) {
        serve_devices();
    }
    return true;
}
