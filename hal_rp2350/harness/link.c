/* The board's end of the link: frames over USB or UART0, whichever the host speaks on first. It
   polls, so it works in any handler, and no interrupt of its own can wake the firmware. */
#include "../link/frame.h"
#include "board.h"

#define WIRE UART(0)

typedef struct {
    bool (*get)(uint8_t *byte);
    pawl_frame_sink *put;
    bool (*flush)(void);
    pawl_frame_reader *reader;
} cable;

static void put_to_usb(uint8_t byte, void *unused PAWL_UNUSED)
{
    while (!pawl_usb_has_room()) {
        pawl_usb_flush();
        pawl_usb_poll();
    }
    pawl_usb_put(byte);
}

static bool get_from_wire(uint8_t *byte)
{
    if (WIRE->flags & UART_RECEIVE_EMPTY) {
        return false;
    }
    *byte = (uint8_t)WIRE->data;
    return true;
}

static void put_to_wire(uint8_t byte, void *unused PAWL_UNUSED)
{
    while (WIRE->flags & UART_TRANSMIT_FULL) {
        pawl_usb_poll();
    }
    WIRE->data = byte;
}

static bool flush_wire(void)
{
    return true;
}

static pawl_frame_reader usb_reader, wire_reader;
static const cable usb = {pawl_usb_get, put_to_usb, pawl_usb_flush, &usb_reader};
static const cable wire = {get_from_wire, put_to_wire, flush_wire, &wire_reader};

static struct {
    const cable *line;
    bool is_running; /* Before and after a run, noise is no more than noise. */
    size_t unread;   /* Of the data frame in the reader. */
    uint8_t frames_sent;
} link;

static void send_frame(pawl_frame_kind kind, uint8_t number, const void *payload, size_t size)
{
    pawl_frame_write(kind, number, payload, size, link.line->put, NULL);
    while (!link.line->flush()) {
        pawl_usb_poll();
    }
}

/* Reads what has come, up to the end of a frame. */
static pawl_frame_kind read_frame(const cable *line)
{
    pawl_usb_poll();
    pawl_frame_kind kind = PAWL_FRAME_INCOMPLETE;
    for (uint8_t byte; kind == PAWL_FRAME_INCOMPLETE && line->get(&byte);) {
        kind = pawl_frame_read(line->reader, byte);
    }
    if (kind == PAWL_FRAME_REBOOT) {
        pawl_rp2350_enter_boot_loader();
    }
    return kind;
}

void pawl_board_link_serve(void)
{
    const pawl_frame_kind kind = read_frame(link.line);
    if (kind == PAWL_FRAME_DATA) {
        link.unread = link.line->reader->size;
    } else if (kind == PAWL_FRAME_DAMAGED && link.is_running) {
        link.is_running = false;
        pawl_player_refuse("noise on the line: the board has received a damaged frame");
    }
}

void pawl_board_link_start(void)
{
    extern const struct {
        uint32_t name_size, id_size, type, name;
        uint8_t id[];
    } pawl_build_note;

    pawl_uart_configure_wire();
    pawl_usb_start();
    do {
        link.line = link.line == &usb ? &wire : &usb;
    } while (read_frame(link.line) != PAWL_FRAME_CONNECT);
    if (link.line == &usb) {
        pawl_chip_restart(BLOCK_IO_BANK0 | BLOCK_PADS_BANK0); /* The firmware gets every pin. */
    }
    link.is_running = true;
    send_frame(PAWL_FRAME_ACCEPT, 0, pawl_build_note.id, pawl_build_note.id_size);
}

void pawl_board_link_spare_pin(unsigned pin)
{
    if (link.line == &wire && (pin == WIRE_TRANSMIT_PIN || pin == WIRE_RECEIVE_PIN)) {
        pawl_player_refuse("GPIO0 and GPIO1 carry the link over UART0; this test needs USB");
    }
}

/* The player calls these masked, or before it has started the clock. */
void pawl_harness_send(const void *bytes, size_t size)
{
    const uint32_t was_paused = TIMER->pause;
    TIMER->pause = true;
    send_frame(PAWL_FRAME_DATA, link.frames_sent++, bytes, size);
    TIMER->pause = was_paused;
}

void pawl_harness_receive(void *bytes, size_t size)
{
    const uint32_t was_paused = TIMER->pause;
    TIMER->pause = true;
    for (uint8_t *byte = bytes; size; size--) {
        while (!link.unread) {
            pawl_board_link_serve();
        }
        *byte++ = link.line->reader->payload[link.line->reader->size - link.unread--];
    }
    TIMER->pause = was_paused;
}

/* The board stays within the host's reach, so the next test needs no button. */
void pawl_harness_halt(void)
{
    TIMER->pause = true;
    link.is_running = false;
    for (;;) {
        pawl_board_link_serve();
    }
}
