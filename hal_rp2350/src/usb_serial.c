/* The serial port over USB. Input stays in the controller until it is read, so the host is held
   back and nothing is lost. */
#include "../link/identity.h"
#include "byte_ring.h"
#include "usb.h"

enum {
    SET_LINE_CODING = USB_REQUEST(0x21, 0x20),
    GET_LINE_CODING = USB_REQUEST(0xA1, 0x21),
    SET_LINE_STATE = USB_REQUEST(0x21, 0x22),
    /* The same, addressed to the device, as the host of the rp2350js emulator sends it. */
    SET_LINE_STATE_OF_DEVICE = USB_REQUEST(0x20, 0x22),
    LINE_TERMINAL_READY = 1,
};

/* It means nothing over USB, but hosts read back what they have set. */
static struct __attribute__((packed)) {
    uint32_t baud;
    uint8_t stop_bits, parity, data_bits;
} line_coding = {.baud = 115200, .data_bits = 8};

static struct {
    bool is_configured;
    bool has_terminal;
    size_t received, read; /* Of the packet in the controller's buffer. */
    bool owes_short_packet;
    byte_ring output;
} port;

static void receive_next_packet(void)
{
    port.received = port.read = 0;
    if (port.is_configured) {
        pawl_usb_submit(USB_DATA_OUT, USB_PACKET_MAX);
    }
}

void pawl_usb_serial_configure(bool is_configured)
{
    port.is_configured = is_configured;
    port.has_terminal = false;
    port.owes_short_packet = false;
    pawl_usb_configure_pipe(USB_NOTIFY_IN, is_configured ? USB_INTERRUPT : USB_UNUSED);
    pawl_usb_configure_pipe(USB_DATA_IN, is_configured ? USB_BULK : USB_UNUSED);
    pawl_usb_configure_pipe(USB_DATA_OUT, is_configured ? USB_BULK : USB_UNUSED);
    receive_next_packet();
}

bool pawl_usb_serial_accept(const usb_setup *setup, usb_data *data)
{
    switch (USB_REQUEST(setup->type, setup->request)) {
    case SET_LINE_CODING:
    case GET_LINE_CODING:
        *data = (usb_data){.destination = (uint8_t *)&line_coding, .size = sizeof line_coding};
        return true;
    case SET_LINE_STATE:
    case SET_LINE_STATE_OF_DEVICE:
        if (setup->length) {
            return false;
        }
        port.has_terminal = port.is_configured && setup->value & LINE_TERMINAL_READY;
        return true;
    default:
        return false;
    }
}

void pawl_usb_serial_request_done(const usb_setup *setup)
{
    if (USB_REQUEST(setup->type, setup->request) == SET_LINE_CODING &&
        line_coding.baud == PAWL_BOOT_LOADER_BAUD) {
        pawl_rp2350_enter_boot_loader();
    }
    pawl_usb_flush();
}

void pawl_usb_serial_packet_done(usb_pipe pipe, size_t size)
{
    if (pipe == USB_DATA_IN) {
        pawl_usb_flush();
    } else if (size) {
        port.received = size;
    } else {
        receive_next_packet();
    }
}

/* A bus that has lost its cable looks suspended. */
bool pawl_usb_is_open(void)
{
    return port.has_terminal && !pawl_usb_is_suspended();
}

bool pawl_usb_has_input(void)
{
    return port.read < port.received;
}

bool pawl_usb_get(uint8_t *byte)
{
    if (!pawl_usb_has_input()) {
        return false;
    }
    *byte = pawl_usb_buffer(USB_DATA_OUT)[port.read++];
    if (!pawl_usb_has_input()) {
        receive_next_packet();
    }
    return true;
}

bool pawl_usb_has_room(void)
{
    return !byte_ring_is_full(&port.output);
}

void pawl_usb_put(uint8_t byte)
{
    byte_ring_push(&port.output, byte);
}

/* A host may sit on full packets until a short one, or an empty one, ends the transfer. */
bool pawl_usb_flush(void)
{
    const bool is_due = !byte_ring_is_empty(&port.output) || port.owes_short_packet;
    if (is_due && port.has_terminal && !pawl_usb_is_submitted(USB_DATA_IN)) {
        volatile uint8_t *buffer = pawl_usb_buffer(USB_DATA_IN);
        size_t size = 0;
        while (size < USB_PACKET_MAX && !byte_ring_is_empty(&port.output)) {
            buffer[size++] = byte_ring_pop(&port.output);
        }
        port.owes_short_packet = size == USB_PACKET_MAX;
        pawl_usb_submit(USB_DATA_IN, size);
    }
    return byte_ring_is_empty(&port.output);
}
