/* Between the three layers of USB: the controller, control transfers, and the serial port. */
#pragma once

#include "chip.h"

enum { USB_PACKET_MAX = 64 };

/* Twice the endpoint's number, and one more for OUT, as the controller counts them. */
typedef enum {
    USB_CONTROL_IN = 0,
    USB_CONTROL_OUT = 1,
    USB_NOTIFY_IN = 2,
    USB_DATA_IN = 4,
    USB_DATA_OUT = 5,
    USB_PIPE_COUNT,
} usb_pipe;

typedef enum { USB_UNUSED = 0, USB_BULK = 2, USB_INTERRUPT = 3 } usb_pipe_type;

typedef struct {
    uint8_t type, request;
    uint16_t value, index, length;
} usb_setup;

/* The data stage of a control transfer: what to send, or where to put what comes. */
typedef struct {
    union {
        const uint8_t *source;
        uint8_t *destination;
    };
    size_t size;
} usb_data;

#define USB_REQUEST(type, request) ((type) << 8 | (request))

/* ---- usb_controller.c ---- */

void pawl_usb_set_address(unsigned address);
bool pawl_usb_is_suspended(void);

/* Forgets any packet in hand. */
void pawl_usb_configure_pipe(usb_pipe pipe, usb_pipe_type type);

/* The controller's own memory, which takes no unaligned access and so no memcpy. */
volatile uint8_t *pawl_usb_buffer(usb_pipe pipe);

/* Hands the buffer to the controller, with that many bytes or room for them. */
void pawl_usb_submit(usb_pipe pipe, size_t size);
bool pawl_usb_is_submitted(usb_pipe pipe);

/* Makes the next packet DATA0, even if it is already submitted. */
void pawl_usb_reset_toggle(usb_pipe pipe);

/* Refuses the control transfer in hand. */
void pawl_usb_stall(void);

/* ---- usb_control.c ---- */

void pawl_usb_control_reset(void);
void pawl_usb_control_begin(const usb_setup *setup);
void pawl_usb_control_packet_done(usb_pipe pipe, size_t size);

/* ---- usb_descriptors.c ---- */

bool pawl_usb_find_descriptor(unsigned type, unsigned index, usb_data *data);

/* ---- usb_serial.c ---- */

void pawl_usb_serial_configure(bool is_configured);

/* False refuses the request. It takes effect only when its status stage is done. */
bool pawl_usb_serial_accept(const usb_setup *setup, usb_data *data);
void pawl_usb_serial_request_done(const usb_setup *setup);
void pawl_usb_serial_packet_done(usb_pipe pipe, size_t size);
