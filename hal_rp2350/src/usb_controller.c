/* The USB controller as a device: buffers, data toggles and the bus's events. */
#include "usb.h"

typedef volatile struct {
    uint32_t address, unused_1[15];
    uint32_t main_control, unused_2[2];
    uint32_t control, status, unused_3, buffers_done, unused_4[3];
    uint32_t stall_armed, unused_5[2];
    uint32_t muxing, power, unused_6[4];
    uint32_t raised, enabled, forced, pending;
} usb_registers;
_Static_assert(offsetof(usb_registers, stall_armed) == 0x68, "EP_STALL_ARM");
_Static_assert(offsetof(usb_registers, pending) == 0x98, "INTS");

typedef volatile union {
    struct {
        uint32_t pipe_control[32]; /* Endpoint 0 has none: the latest SETUP packet lies there. */
        uint32_t buffer_control[32];
        uint8_t buffers[USB_PIPE_COUNT][USB_PACKET_MAX];
    };
    uint32_t words[1024];
} usb_memory;

#define USB ((usb_registers *)0x50110000)
#define MEMORY ((usb_memory *)0x50100000)

#define PIPE_ON (1U << 31)

enum {
    CONTROLLER_ON = 1, /* Storing it also ends the isolation of the PHY. */
    MUXING_TO_PHY = 1 << 0 | 1 << 3,
    POWER_ASSUME_VBUS = 1 << 2 | 1 << 3,
    CONTROL_PULL_UP = 1 << 16,
    CONTROL_TELL_ENDPOINT_0 = 1 << 29,

    STATUS_SUSPENDED = 1 << 4,
    STATUS_RESUMED = 1 << 11,
    STATUS_SETUP = 1 << 17,
    STATUS_BUS_RESET = 1 << 19,

    ON_BUFFER = 1 << 4,
    ON_BUS_RESET = 1 << 12,
    ON_SUSPEND = 1 << 14,
    ON_RESUME = 1 << 15,
    ON_SETUP = 1 << 16,

    PIPE_TELL_EACH_BUFFER = 1 << 29,
    PIPE_TYPE_SHIFT = 26,

    BUFFER_SIZE_FIELD = 0x3FF,
    BUFFER_AVAILABLE = 1 << 10,
    BUFFER_STALL = 1 << 11,
    BUFFER_DATA1 = 1 << 13,
    BUFFER_FULL = 1 << 15,

    BOTH_CONTROL_PIPES = 1 << USB_CONTROL_IN | 1 << USB_CONTROL_OUT,
    HANDOVER_CYCLES = 12,
};

static struct {
    bool is_data1;
    bool is_submitted;
} pipes[USB_PIPE_COUNT];

static bool is_suspended;

void pawl_usb_start(void)
{
    pawl_chip_restart(BLOCK_USB);
    for (size_t i = 0; i < sizeof MEMORY->words / sizeof *MEMORY->words; i++) {
        MEMORY->words[i] = 0;
    }
    USB->muxing = MUXING_TO_PHY;
    USB->power = POWER_ASSUME_VBUS;
    USB->main_control = CONTROLLER_ON;
    USB->control = CONTROL_TELL_ENDPOINT_0; /* A plain store, so that the pull-downs go. */
    USB->enabled = ON_BUFFER | ON_BUS_RESET | ON_SUSPEND | ON_RESUME | ON_SETUP;
    SET_BITS(USB->control, CONTROL_PULL_UP);
}

void pawl_usb_set_address(unsigned address)
{
    USB->address = address;
}

bool pawl_usb_is_suspended(void)
{
    return is_suspended;
}

/* The hardware gives both directions of endpoint 0 the first buffer. */
volatile uint8_t *pawl_usb_buffer(usb_pipe pipe)
{
    return MEMORY->buffers[pipe == USB_CONTROL_OUT ? USB_CONTROL_IN : pipe];
}

static void withdraw(usb_pipe pipe, bool next_is_data1)
{
    MEMORY->buffer_control[pipe] = 0;
    USB->buffers_done = 1U << pipe;
    pipes[pipe].is_submitted = false;
    pipes[pipe].is_data1 = next_is_data1;
}

void pawl_usb_configure_pipe(usb_pipe pipe, usb_pipe_type type)
{
    const uint32_t offset = (uintptr_t)pawl_usb_buffer(pipe) - (uintptr_t)MEMORY;
    withdraw(pipe, false);
    MEMORY->pipe_control[pipe] =
        type == USB_UNUSED ? 0 : PIPE_ON | PIPE_TELL_EACH_BUFFER | type << PIPE_TYPE_SHIFT | offset;
}

/* The controller runs on a slower clock, and could see AVAILABLE before the rest of one store. */
void pawl_usb_submit(usb_pipe pipe, size_t size)
{
    const bool is_in = pipe % 2 == 0;
    const uint32_t control =
        size | (is_in ? BUFFER_FULL : 0) | (pipes[pipe].is_data1 ? BUFFER_DATA1 : 0);
    MEMORY->buffer_control[pipe] = control;
    pawl_spin_cycles(HANDOVER_CYCLES);
    MEMORY->buffer_control[pipe] = control | BUFFER_AVAILABLE;
    pipes[pipe].is_data1 = !pipes[pipe].is_data1;
    pipes[pipe].is_submitted = true;
}

bool pawl_usb_is_submitted(usb_pipe pipe)
{
    return pipes[pipe].is_submitted;
}

/* A host leaves a pipe alone while it asks for this, so the buffer is not in use. */
void pawl_usb_reset_toggle(usb_pipe pipe)
{
    const uint32_t control = MEMORY->buffer_control[pipe];
    pipes[pipe].is_data1 = false;
    if (control & BUFFER_AVAILABLE) {
        pawl_usb_submit(pipe, control & BUFFER_SIZE_FIELD);
    }
}

void pawl_usb_stall(void)
{
    USB->stall_armed = BOTH_CONTROL_PIPES;
    MEMORY->buffer_control[USB_CONTROL_IN] = BUFFER_STALL;
    MEMORY->buffer_control[USB_CONTROL_OUT] = BUFFER_STALL;
}

static void finish_packets(void)
{
    for (uint32_t done; (done = USB->buffers_done);) {
        const usb_pipe pipe = (usb_pipe)__builtin_ctz(done);
        const size_t size = MEMORY->buffer_control[pipe] & BUFFER_SIZE_FIELD;
        USB->buffers_done = 1U << pipe;
        pipes[pipe].is_submitted = false;
        if (pipe <= USB_CONTROL_OUT) {
            pawl_usb_control_packet_done(pipe, size);
        } else {
            pawl_usb_serial_packet_done(pipe, size);
        }
    }
}

/* Whatever follows a SETUP packet, in either direction, starts with DATA1. */
static void take_setup(void)
{
    USB->status = STATUS_SETUP;
    const union {
        uint32_t words[2];
        usb_setup setup;
    } packet = {{MEMORY->words[0], MEMORY->words[1]}};
    withdraw(USB_CONTROL_IN, true);
    withdraw(USB_CONTROL_OUT, true);
    pawl_usb_control_begin(&packet.setup);
}

/* A late poll finds several events at once, and takes them in the order in which they can come. */
void pawl_usb_poll(void)
{
    const uint32_t events = USB->pending;
    if (events & ON_SUSPEND) {
        USB->status = STATUS_SUSPENDED;
        is_suspended = true;
    }
    if (events & (ON_RESUME | ON_BUS_RESET | ON_SETUP)) {
        USB->status = STATUS_RESUMED;
        is_suspended = false;
    }
    if (events & ON_BUFFER) {
        finish_packets();
    }
    if (events & ON_BUS_RESET) {
        USB->status = STATUS_BUS_RESET;
        pawl_usb_control_reset();
    }
    if (events & ON_SETUP) {
        take_setup();
    }
}
