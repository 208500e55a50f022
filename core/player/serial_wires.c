/* The lines between the second UART and its parts. */
#include "fitting.h"

/* Ten bits stay readable while the two clocks differ by less than about this. */
enum { RATE_TOLERANCE_PERCENT = 3 };

void pawl_serial_wire_require_rates(uint32_t firmware_baud, uint32_t part_baud)
{
    const uint64_t gap =
        pawl_max_us(firmware_baud, part_baud) - pawl_min_us(firmware_baud, part_baud);
    if (gap * 100 > (uint64_t)part_baud * RATE_TOLERANCE_PERCENT) {
        pawl_fail(PAWL_FAULT_MISUSE, "the UART and the part on its pins differ in their baud rates",
                  NULL, NULL);
    }
}

void pawl_serial_wire_write(unsigned tx, uint32_t baud, uint8_t byte)
{
    PAWL_FOR_EACH_FITTING (fitting) {
        if (fitting->terminal && fitting->wiring.pins[PAWL_TX] == tx) {
            pawl_serial_wire_require_rates(baud, fitting->wiring.baud);
            pawl_harness_touch(NULL);
            pawl_terminal_overhear(fitting->terminal, byte);
            pawl_trace_record(PAWL_EVENT_PART_HEARS, fitting->number, byte);
            if (fitting->kind->write) {
                fitting->kind->write(&fitting->part, byte);
                pawl_fitting_settle(fitting);
            }
        }
    }
}

static void send_next(pawl_fitting *fitting)
{
    if (!fitting->byte_us && fitting->terminal->input.count) {
        fitting->byte_us = pawl_parts_now_us() + pawl_serial_byte_us(fitting->wiring.baud);
        pawl_harness_serve_parts_by(fitting->byte_us);
    }
}

bool pawl_serial_wire_send(pawl_fitting *fitting, pawl_text text)
{
    pawl_harness_touch(NULL);
    const bool has_room = pawl_terminal_type(fitting->terminal, text);
    send_next(fitting);
    return has_room;
}

void pawl_serial_wire_deliver(pawl_fitting *fitting)
{
    const uint8_t byte = pawl_terminal_take(fitting->terminal);
    pawl_trace_record(PAWL_EVENT_PART_SAYS, fitting->number, byte);
    pawl_harness_serial_received(fitting->wiring.pins[PAWL_RX], fitting->wiring.baud, byte);
    send_next(fitting);
}

uint64_t pawl_parts_arrival_us(uint32_t *byte_us)
{
    PAWL_FOR_EACH_FITTING (fitting) {
        if (fitting->byte_us) {
            *byte_us = pawl_serial_byte_us(fitting->wiring.baud);
            return fitting->byte_us + (uint64_t)*byte_us * (fitting->terminal->input.count - 1);
        }
    }
    return 0;
}
