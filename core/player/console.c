/* The console: the one part that every scenario has. Its output may be more than a device can hold,
   so the client keeps all of it. */
#include "player.h"

#include <pawl/harness/parts.h>

enum { WIRE_BAUD = 115200, FIFO_SIZE = 32 };

pawl_terminal pawl_console;

/* Input can be read at once. Only a stall asks when it would have crossed a wire. */
static struct {
    uint64_t idle_us;  /* When the last byte has. */
    uint32_t expected; /* Bytes that had not as the stall began, or were sent since. */
    uint32_t in_fifo;
    bool is_timed;
} wire;

void pawl_console_list_state(pawl_state_lister *add)
{
    add(&pawl_console, sizeof pawl_console);
    add(&wire, sizeof wire);
}

void pawl_console_write(const char *bytes, size_t size)
{
    while (size) {
        const size_t piece = size < PAWL_TEXT_MAX ? size : PAWL_TEXT_MAX;
        pawl_link_tell(&(pawl_message){.kind = PAWL_MESSAGE_SERIAL, .text = {bytes, piece}});
        pawl_terminal_hear(&pawl_console, bytes, piece);
        pawl_trace_record(PAWL_EVENT_SERIAL_OUT, pawl_console.output.written - piece,
                          (uint32_t)piece);
        bytes += piece;
        size -= piece;
    }
}

static void put_on_wire(size_t size)
{
    wire.idle_us =
        pawl_max_us(wire.idle_us, pawl_port_now().us) + size * pawl_serial_byte_us(WIRE_BAUD);
    wire.expected += (uint32_t)size;
}

bool pawl_console_feed(pawl_text text)
{
    if (!pawl_terminal_type(&pawl_console, text)) {
        return false;
    }
    if (wire.is_timed) {
        put_on_wire(text.length);
    }
    pawl_trace_record(PAWL_EVENT_SERIAL_IN, 0, (uint32_t)text.length);
    pawl_harness_serial_arrived();
    return true;
}

size_t pawl_console_input_size(void)
{
    return pawl_console.input.count;
}

bool pawl_console_peek(uint8_t *byte)
{
    *byte = pawl_console.input.ring[pawl_console.input.oldest];
    return pawl_console.input.count > 0;
}

bool pawl_console_read(uint8_t *byte)
{
    if (!pawl_console.input.count) {
        return false;
    }
    *byte = pawl_terminal_take(&pawl_console);
    return true;
}

/* ---- Stalls ---- */

void pawl_console_expect_stalls(void)
{
    pawl_harness_touch(NULL);
    wire.is_timed = true;
}

/* What the firmware has read has crossed it. */
static uint32_t count_on_wire(void)
{
    const uint32_t byte_us = pawl_serial_byte_us(WIRE_BAUD);
    const uint64_t left_us = wire.idle_us - pawl_min_us(wire.idle_us, pawl_port_now().us);
    return (uint32_t)pawl_min_us((left_us + byte_us - 1) / byte_us, pawl_console.input.count);
}

/* With the FIFO not yet emptied, the last stall goes on. */
void pawl_console_begin_stall(void)
{
    if (wire.in_fifo) {
        return;
    }
    pawl_harness_touch(NULL);
    wire.expected = count_on_wire();
    const uint64_t most_us = (uint64_t)wire.expected * pawl_serial_byte_us(WIRE_BAUD);
    wire.idle_us = wire.expected ? pawl_min_us(wire.idle_us, pawl_port_now().us + most_us) : 0;
}

bool pawl_console_end_stall(void)
{
    pawl_harness_touch(NULL);
    const uint32_t later = count_on_wire();
    const uint32_t arrived = wire.expected - later;
    const uint32_t kept = (uint32_t)pawl_min_us(arrived, FIFO_SIZE - wire.in_fifo);
    pawl_terminal_lose(&pawl_console, arrived - kept, later);
    wire.in_fifo += kept;
    wire.expected = later;
    return wire.in_fifo > 0;
}

void pawl_console_empty_fifo(void)
{
    if (wire.in_fifo) {
        pawl_harness_touch(NULL);
        wire.in_fifo = 0;
    }
}

void pawl_console_shift_clock(uint64_t by_us)
{
    if (wire.idle_us) {
        pawl_harness_touch(NULL);
        wire.idle_us += by_us;
    }
}
