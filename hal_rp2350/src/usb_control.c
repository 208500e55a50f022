/* Control transfers on endpoint 0, and the standard requests. */
#include "usb.h"

enum {
    TO_HOST = 0x80,
    GET_DEVICE_STATUS = USB_REQUEST(0x80, 0),
    GET_INTERFACE_STATUS = USB_REQUEST(0x81, 0),
    GET_ENDPOINT_STATUS = USB_REQUEST(0x82, 0),
    CLEAR_ENDPOINT_HALT = USB_REQUEST(0x02, 1),
    SET_ADDRESS = USB_REQUEST(0x00, 5),
    GET_DESCRIPTOR = USB_REQUEST(0x80, 6),
    GET_CONFIGURATION = USB_REQUEST(0x80, 8),
    SET_CONFIGURATION = USB_REQUEST(0x00, 9),
    GET_INTERFACE = USB_REQUEST(0x81, 10),
};

static struct {
    usb_setup setup;
    usb_data data; /* What is left of the data stage. */
    usb_pipe status_pipe;
} transfer;

static uint8_t configuration;

static void configure(uint8_t value)
{
    configuration = value;
    pawl_usb_serial_configure(value != 0);
}

void pawl_usb_control_reset(void)
{
    pawl_usb_set_address(0);
    configure(0);
}

static bool clear_halt(unsigned endpoint_address)
{
    const unsigned pipe = (endpoint_address & ~TO_HOST) * 2 + !(endpoint_address & TO_HOST);
    if (pipe == USB_NOTIFY_IN || pipe == USB_DATA_IN || pipe == USB_DATA_OUT) {
        pawl_usb_reset_toggle((usb_pipe)pipe);
        return true;
    }
    return pipe <= USB_CONTROL_OUT;
}

static bool accept(const usb_setup *setup, usb_data *data)
{
    static const uint8_t zeros[2];
    switch (USB_REQUEST(setup->type, setup->request)) {
    case GET_DEVICE_STATUS:
    case GET_INTERFACE_STATUS:
    case GET_ENDPOINT_STATUS:
        *data = (usb_data){.source = zeros, .size = 2};
        return true;
    case GET_INTERFACE:
        *data = (usb_data){.source = zeros, .size = 1};
        return true;
    case GET_CONFIGURATION:
        *data = (usb_data){.source = &configuration, .size = 1};
        return true;
    case GET_DESCRIPTOR:
        return pawl_usb_find_descriptor(setup->value >> 8, setup->value & 0xFF, data);
    case CLEAR_ENDPOINT_HALT:
        return !setup->length && clear_halt(setup->index);
    case SET_ADDRESS:
        return true;
    case SET_CONFIGURATION:
        if (setup->length || setup->value > 1) {
            return false;
        }
        configure((uint8_t)setup->value);
        return true;
    default:
        return pawl_usb_serial_accept(setup, data);
    }
}

/* No answer is a whole number of packets long, so none needs an empty packet to end it. */
static void send_next_packet(void)
{
    const size_t size = transfer.data.size < USB_PACKET_MAX ? transfer.data.size : USB_PACKET_MAX;
    volatile uint8_t *buffer = pawl_usb_buffer(USB_CONTROL_IN);
    for (size_t i = 0; i < size; i++) {
        buffer[i] = *transfer.data.source++;
    }
    transfer.data.size -= size;
    pawl_usb_submit(USB_CONTROL_IN, size);
}

void pawl_usb_control_begin(const usb_setup *setup)
{
    const bool is_to_host = setup->type & TO_HOST;
    const bool reads = is_to_host && setup->length;
    transfer.setup = *setup;
    transfer.data = (usb_data){0};
    transfer.status_pipe = reads ? USB_CONTROL_OUT : USB_CONTROL_IN;
    if (!accept(setup, &transfer.data) || (!is_to_host && setup->length != transfer.data.size)) {
        pawl_usb_stall();
        return;
    }
    if (transfer.data.size > setup->length) {
        transfer.data.size = setup->length;
    }
    if (reads) {
        send_next_packet();
        pawl_usb_submit(USB_CONTROL_OUT, 0); /* The host may go on to the status stage early. */
    } else if (setup->length) {
        pawl_usb_submit(USB_CONTROL_OUT, USB_PACKET_MAX);
    } else {
        pawl_usb_submit(USB_CONTROL_IN, 0);
    }
}

/* No request brings more than one packet. */
static void take_packet(size_t size)
{
    if (size != transfer.data.size) {
        pawl_usb_stall();
        return;
    }
    const volatile uint8_t *buffer = pawl_usb_buffer(USB_CONTROL_OUT);
    for (size_t i = 0; i < size; i++) {
        transfer.data.destination[i] = buffer[i];
    }
    pawl_usb_submit(USB_CONTROL_IN, 0);
}

/* A new address holds only from here on: the status stage still went to the old one. */
static void conclude(const usb_setup *setup)
{
    if (USB_REQUEST(setup->type, setup->request) == SET_ADDRESS) {
        pawl_usb_set_address(setup->value & 0x7F);
    } else {
        pawl_usb_serial_request_done(setup);
    }
}

void pawl_usb_control_packet_done(usb_pipe pipe, size_t size)
{
    if (pipe == transfer.status_pipe) {
        conclude(&transfer.setup);
    } else if (pipe == USB_CONTROL_OUT) {
        take_packet(size);
    } else if (transfer.data.size) {
        send_next_packet();
    }
}
