/* Between the chip's USB controller and the host at the cable's far end. */
#pragma once

#include "model.h"

enum { USB_MEMORY_START = 0x50100000 };

typedef enum { USB_ACK, USB_NAK, USB_STALL } usb_handshake; /* Silence counts as a NAK. */

typedef struct {
    unsigned address, endpoint;
    bool is_data1; /* What the host sends, or expects. */
    size_t size;
    uint8_t bytes[USB_PACKET_MAX];
} usb_packet;

/* ---- usb_controller.c ---- */

uint32_t usb_memory_read(uint32_t offset, unsigned size);
void usb_memory_write(uint32_t offset, unsigned size, uint32_t value);

void usb_bus_reset(void);
void usb_bus_suspend(bool is_suspended);
usb_handshake usb_setup(const usb_packet *packet);
usb_handshake usb_out(const usb_packet *packet);
usb_handshake usb_in(usb_packet *packet);

/* ---- usb_scripts.c: what each system asks of a serial port that is plugged in and opened ---- */

typedef enum {
    USB_END,
    USB_RESET,
    USB_REQUEST,
    USB_REFUSED_REQUEST, /* The device must stall it. */
    USB_SUSPEND,
    USB_RESUME,
    USB_AWAIT_DATA1, /* Until traffic has left both bulk endpoints at DATA1. */
} usb_action;

typedef struct {
    usb_action action;
    uint8_t type, request;
    uint16_t value, index, length;
    uint32_t baud; /* Of a line coding. */
} usb_step;

enum {
    USB_CLEAR_FEATURE = 1,
    USB_SET_ADDRESS = 5,
    USB_GET_DESCRIPTOR = 6,
    USB_SET_CONFIGURATION = 9,
    USB_SET_LINE_CODING = 0x20,
    USB_SET_LINE_STATE = 0x22,
};

typedef enum { USB_NO_SCRIPT, USB_LINUX, USB_MACOS, USB_WINDOWS, USB_TO_BOOT_LOADER } usb_script;

extern const usb_step *const usb_scripts[];

/* USB_NO_SCRIPT for an unknown system. */
usb_script usb_script_of(const char *system);

/* ---- usb_host.c ---- */

/* The host plays this script whenever the device appears. */
void usb_host_attach(usb_script script);
void usb_host_see_device(bool is_present);

/* It plays this one too, once it is done with the first. */
void usb_host_play(usb_script script);

/* Something has changed that may end a NAK. The host does not poll, so that idle time can be
   skipped. */
void usb_host_nudge(void);

event_handler usb_host_transact, usb_host_give_up;
