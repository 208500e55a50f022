/* The console: the one part that every scenario has. Its output may be more than a device can hold,
   so the client keeps all of it. */
#include "player.h"

#include <pawl/harness/soft_io.h>

/* The Pico 2's: its driver has a ring behind the FIFO. */
enum { USUAL_BAUD = 115200, FIFO_SIZE = 32, KEPT_MAX = 1024 + FIFO_SIZE };

pawl_terminal pawl_console;

/* Input can be read at once. Only to learn what a UART would lose is it asked when it would have
   crossed a wire. */
static struct {
    uint64_t idle_us;  /* When the last byte has. */
    uint32_t expected; /* Bytes that had not as the stall began, or were sent since. */
    uint32_t in_fifo;
    bool is_timed;
    bool has_lost;
} wire;

/* 0 unless the target's own console has a wire's limits only by this file. */
static uint32_t limited_baud;
static void (*watch_wire)(void);

void pawl_console_limit(uint32_t baud, void (*watch)(void))
{
    limited_baud = baud;
    watch_wire = watch;
}

static uint32_t byte_us(void)
{
    return pawl_serial_byte_us(limited_baud ?: USUAL_BAUD);
}

/* What the firmware has read has crossed it. */
static uint32_t count_on_wire(void)
{
    const uint64_t left_us = wire.idle_us - pawl_min_us(wire.idle_us, pawl_port_now().us);
    return (uint32_t)pawl_min_us((left_us + byte_us() - 1) / byte_us(), pawl_console.input.count);
}

static void lose(size_t size, size_t later)
{
    const size_t before = pawl_console.input.count;
    pawl_terminal_lose(&pawl_console, size, later);
    wire.has_lost |= pawl_console.input.count != before;
}

void pawl_console_remark(void)
{
    if (wire.has_lost) {
        pawl_link_tell(&(pawl_message){
            .kind = PAWL_MESSAGE_REMARK,
            .text =
                pawl_text_of("serial input was lost, as on a Pico 2: its UART keeps 1056 unread "
                             "bytes, and takes 32 while its interrupt is held off")});
    }
}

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
    wire.idle_us = pawl_max_us(wire.idle_us, pawl_port_now().us) + size * byte_us();
    wire.expected += (uint32_t)size;
}

bool pawl_console_feed(pawl_text text)
{
    if (!pawl_terminal_type(&pawl_console, text)) {
        return false;
    }
    const bool may_overflow = limited_baud && pawl_console.input.count > FIFO_SIZE;
    if (wire.is_timed || may_overflow) {
        put_on_wire(text.length);
    }
    if (may_overflow) {
        watch_wire();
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

/* Nothing is read between two reads, so what overflowed meanwhile is the last that arrived. */
static void lose_overflow(void)
{
    const uint32_t later = count_on_wire();
    const size_t arrived = pawl_console.input.count - later;
    if (arrived > KEPT_MAX) {
        lose(arrived - KEPT_MAX, later);
    }
}

/* A byte that is read early brings all that follow it forward. */
static void note_read(void)
{
    const uint32_t left = (uint32_t)pawl_console.input.count;
    wire.idle_us =
        left ? pawl_min_us(wire.idle_us, pawl_port_now().us + (uint64_t)left * byte_us()) : 0;
    wire.expected = (uint32_t)pawl_min_us(wire.expected, left);
    wire.in_fifo = (uint32_t)pawl_min_us(wire.in_fifo, left - wire.expected);
}

bool pawl_console_read(uint8_t *byte)
{
    if (!pawl_console.input.count) {
        return false;
    }
    if (limited_baud && pawl_console.input.count > KEPT_MAX) {
        lose_overflow();
    }
    *byte = pawl_terminal_take(&pawl_console);
    if (wire.idle_us) {
        note_read();
    }
    return true;
}

/* ---- Stalls ---- */

void pawl_console_expect_stalls(void)
{
    pawl_harness_touch(NULL);
    wire.is_timed = true;
}

/* With the FIFO not yet emptied, the last stall goes on. */
void pawl_console_begin_stall(void)
{
    if (wire.in_fifo) {
        return;
    }
    pawl_harness_touch(NULL);
    wire.expected = count_on_wire();
    wire.idle_us = wire.expected ? wire.idle_us : 0;
}

bool pawl_console_end_stall(void)
{
    pawl_harness_touch(NULL);
    const uint32_t later = (uint32_t)pawl_min_us(count_on_wire(), wire.expected);
    const uint32_t arrived = wire.expected - later;
    const uint32_t kept = (uint32_t)pawl_min_us(arrived, FIFO_SIZE - wire.in_fifo);
    lose(arrived - kept, later);
    wire.in_fifo += kept;
    wire.expected = later;
    return wire.in_fifo > 0;
}

/* A look that comes late is no stall. */
bool pawl_console_fill_fifo(void)
{
    if (!wire.in_fifo) {
        wire.expected = (uint32_t)pawl_min_us(wire.expected, count_on_wire() + FIFO_SIZE);
    }
    return pawl_console_end_stall();
}

uint32_t pawl_console_half_fifo_us(void)
{
    return count_on_wire() ? FIFO_SIZE / 2 * byte_us() : 0;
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
